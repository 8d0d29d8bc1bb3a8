use super::TestDir;

#[test]
fn the_table_equals_the_one_from_elimination_and_burnside() {
    assert_eq!(
        TestDir::new().run_ok("census coins:1..12x1..12 --distinct"),
        include_str!("../cases/coins.csv")
    );
}

#[test]
fn a_board_has_three_rows_unless_its_spec_chooses() {
    let table = TestDir::new().run_ok("census coins:3x3,odd=red coins:2x1 coins:2x1,odd=black");
    let rows = [
        "3,3,red,8,6,1,9",
        "2,1,red,1,1,1,1",
        "2,1,black,1,1,1,1",
        "2,1,either,2,1,1,1",
    ];
    assert_eq!(table.lines().skip(1).collect::<Vec<_>>(), rows);
}

#[test]
fn an_oversized_board_has_exact_counts_but_no_extremes() {
    let output = TestDir::new().capture_output("census coins:1500,odd=red");
    assert_eq!(output.status, 0);
    assert!(output.stderr.contains("exceed the computation limits"));
    let row: Vec<_> = output.stdout.lines().nth(1).unwrap().split(',').collect();
    // 2^1500 has 452 digits, and its last nine are computed here.
    let last_digits = (0..1500).fold(1_u64, |power, _| power * 2 % 1_000_000_000);
    assert!(row[3].len() == 452 && row[3].ends_with(&format!("{last_digits:09}")));
    assert_eq!(row[5..], ["", ""]);
}

#[test]
fn certificates_are_files_that_check_accepts() {
    let dir = TestDir::new();
    dir.run_ok("census coins:4x4,odd=red coins:3x3,odd=black --certify small");
    let files = [
        "coins-3x3_odd-black.cnf",
        "coins-3x3_odd-black.drat",
        "coins-4x4_at-least-11.txt",
        "coins-4x4_at-least-12.cnf",
        "coins-4x4_at-least-12.drat",
        "coins-4x4_at-most-2.cnf",
        "coins-4x4_at-most-2.drat",
        "coins-4x4_at-most-3.txt",
    ];
    assert_eq!(dir.list_files("small"), files);
    dir.run_ok("census coins:20,odd=red --certify large --only min");
    assert_eq!(dir.list_files("large").len(), 3);
    for arguments in [
        "coins:3x3,odd=black small/coins-3x3_odd-black.drat",
        "small/coins-4x4_at-least-12.cnf small/coins-4x4_at-least-12.drat",
        "coins:4x4,at-least=11 --solution small/coins-4x4_at-least-11.txt",
        "coins:20,at-most=55 --solution large/coins-20x20_at-most-55.txt",
        "coins:20,at-most=54 large/coins-20x20_at-most-54.drat",
    ] {
        assert!(
            dir.run_ok(&format!("check {arguments}"))
                .contains("s VERIFIED")
        );
    }
}

#[test]
fn the_smallest_boards_are_certified_too() {
    let dir = TestDir::new();
    dir.run_ok("census coins:1..3x1..3 --certify all");
    for name in dir
        .list_files("all")
        .iter()
        .filter_map(|name| name.strip_suffix(".cnf"))
    {
        assert!(
            dir.run_ok(&format!("check all/{name}.cnf all/{name}.drat"))
                .contains("s VERIFIED")
        );
    }
}

#[test]
fn a_refutation_that_times_out_is_named_and_leaves_no_file() {
    let dir = TestDir::new();
    let output =
        dir.capture_output("census coins:50,odd=red --certify late --only max --timeout 0.2");
    assert_eq!(output.status, 1);
    assert!(
        output
            .stderr
            .contains("is left without a refutation: the time limit"),
        "{}",
        output.stderr
    );
    assert!(matches!(&dir.list_files("late")[..], [placement] if placement.ends_with(".txt")));
}

#[test]
fn the_heat_map_shows_the_unique_boards() {
    let dir = TestDir::new();
    let table = dir.run_ok("census coins:1..9x1..12 --svg map.svg");
    for (class_count, fill_colour) in [("1", "#fbe7a1"), ("0", "#c0392b")] {
        let board_count = table
            .lines()
            .filter(|row| row.split(',').nth(4) == Some(class_count))
            .count();
        let legend_count = 1;
        assert_eq!(
            dir.read("map.svg")
                .matches(&format!("fill=\"{fill_colour}\""))
                .count(),
            board_count + legend_count
        );
    }
}

#[test]
fn census_requires_unconstrained_coin_boards() {
    TestDir::new().assert_rejects("census mchess:8", "coin boards");
    TestDir::new().assert_rejects("census coins:8,at-most=9", "omit at-most=");
}
