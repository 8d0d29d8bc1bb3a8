//! Write/read round trips in every format and notation, with arbitrary read chunk sizes.

use std::io::{Cursor, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use toughnut_cnf::Input;
use toughnut_formats::{
    Addition, Batch, Format, FratStep, Notation, ProofReader, ProofWriter, RedundancyRule, Step,
};

/// Limits the number of bytes per `read` call, simulating short reads from a pipe.
struct ChunkedReader(Cursor<Vec<u8>>, usize);

impl Read for ChunkedReader {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = buffer.len().min(self.1);
        self.0.read(&mut buffer[..count])
    }
}

/// Signed integers of varying encoded length, with a magnitude from 2 to below 2^`bits`.
fn number_strategy(bits: u32) -> impl Strategy<Value = i64> {
    (any::<u64>(), 64 - bits..64, any::<bool>()).prop_map(|(random, shift, is_negative)| {
        ((random >> shift) as i64).max(2) * if is_negative { -1 } else { 1 }
    })
}

fn literals_strategy() -> impl Strategy<Value = Vec<i32>> {
    vec(
        number_strategy(31).prop_map(|literal| literal as i32),
        0..12,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn steps_round_trip(
        step_inputs in vec((literals_strategy(), literals_strategy(), vec(number_strategy(63), 1..12)), 1..300),
        chunk_size in 1usize..5000,
    ) {
        let step_inputs: Vec<_> = step_inputs.into_iter().map(|(clause, witness, hints)| {
            let ids: Vec<_> = hints.iter().map(|id| id.abs()).collect();
            ([vec![1], clause].concat(), [vec![1], witness].concat(), hints, ids)
        }).collect();
        for rule in [RedundancyRule::Rat, RedundancyRule::Pr, RedundancyRule::Sr] {
            for (is_hinted, notation) in [false, true].into_iter().flat_map(|h| [(h, Notation::Text), (h, Notation::Binary)]) {
                let steps: Vec<_> = step_inputs.iter().flat_map(|(clause, witness, hints, ids)| {
                    let addition = Addition {
                        id: if is_hinted { ids[0] as u64 } else { 0 },
                        clause,
                        witness: if rule > RedundancyRule::Rat { witness } else { &[] },
                        substitution: if rule == RedundancyRule::Sr { &clause[clause.len() % 2..] } else { &[] },
                        hints: if is_hinted { hints } else { &[] },
                    };
                    [Step::Add(addition), if is_hinted { Step::DeleteIds(ids) } else { Step::Delete(clause) }]
                }).collect();
                let format = Format::new(rule, is_hinted);
                let mut writer = ProofWriter::new(Vec::new(), format, notation);
                steps.iter().try_for_each(|step| writer.write(step))?;

                let input = Input::from_reader("proof", ChunkedReader(Cursor::new(writer.finish()?), chunk_size));
                let mut reader = ProofReader::new(input, Some(format), None, 0)?;
                let (mut batch, mut expected) = (Batch::new(), steps.iter());
                while reader.read(&mut batch)? {
                    for (step, _) in batch.steps() {
                        prop_assert_eq!(Some(&step), expected.next());
                    }
                }
                prop_assert_eq!(expected.next(), None);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn frat_steps_round_trip(
        step_inputs in vec((number_strategy(63), literals_strategy(), vec(number_strategy(63), 0..12)), 1..200),
        chunk_size in 1usize..5000,
    ) {
        let step_inputs: Vec<_> = step_inputs.into_iter().map(|(id, clause, hints)| {
            let pairs: Vec<_> = hints.iter().flat_map(|hint| [hint.abs(), 1]).collect();
            (id.unsigned_abs(), [vec![1], clause].concat(), hints, pairs)
        }).collect();
        let steps: Vec<_> = step_inputs.iter().flat_map(|&(id, ref clause, ref hints, ref pairs)| [
            FratStep::Original(id, clause),
            FratStep::Add(Addition { id, clause, hints, ..Addition::default() }),
            FratStep::Relocate(pairs),
            FratStep::Delete(id, clause),
            FratStep::Finalize(id, clause),
        ]).collect();
        for notation in [Notation::Text, Notation::Binary] {
            let mut writer = ProofWriter::new(Vec::new(), Format::Frat, notation);
            steps.iter().try_for_each(|step| writer.write_frat(step))?;

            let input = Input::from_reader("proof", ChunkedReader(Cursor::new(writer.finish()?), chunk_size));
            let mut reader = ProofReader::new(input, None, None, 0)?;
            let (mut batch, mut expected) = (Batch::new(), steps.iter());
            while reader.read(&mut batch)? {
                for (step, _) in batch.frat_steps() {
                    prop_assert_eq!(Some(&step), expected.next());
                }
            }
            prop_assert_eq!(expected.next(), None);
        }
    }
}

#[test]
fn detected_format_overrides_declared_format() {
    let make_unsupported_error = |name| {
        Err(format!(
            "p is in the {name} format, which toughnut does not check"
        ))
    };
    let cases: [(&[u8], Result<Format, String>); 17] = [
        (b"o 1 1 2 0\n", Ok(Format::Frat)),
        (b"c first\na 9 1 0\n", Ok(Format::Frat)),
        (b"o\x01\x02\x04\0", Ok(Format::Frat)),
        (b"cfirst\0o\x01\x02\x04\0", Ok(Format::Frat)),
        (b"o x 1 1 2 0\no 1 1 0\n", Ok(Format::Frat)),
        (b"o x 1 1 2 0\ni 9 1 2 0 l 1 0\n", Ok(Format::Frat)),
        (
            b"pseudo-Boolean proof version 2.0\n",
            make_unsupported_error("VeriPB (not version 3.0)"),
        ),
        (
            b"% first\npseudo-Boolean proof version 3.0\n",
            Ok(Format::VeriPb),
        ),
        (b"o x 1 -1 0\ni cx 9 -1 0 1 0\n", Ok(Format::Xlrup)),
        (b"o x 1 -1 0\n9 1 0 1 2 0\n", Ok(Format::Xlrup)),
        (b"9 1 0 1 2 0\ni x 1 1 0 9 0\n", Ok(Format::Xlrup)),
        (b"i 1 2 0\nq 0\n", make_unsupported_error("IDRUP")),
        (b"i\x02\x04\0q\0", make_unsupported_error("IDRUP")),
        (b"p lidrup\ni 1 1 2 0\n", make_unsupported_error("IDRUP")),
        (
            b"1 1 2 0 0\n2 -1 0 0\n9 2 0 1 2 0\n",
            make_unsupported_error("TraceCheck"),
        ),
        (b"9 * 1 2 0\n", make_unsupported_error("TraceCheck")),
        (
            b"p cnf 1 1\n1 0\n",
            Err(
                "p, line 1: found the header `p cnf` of a formula where a proof should be"
                    .to_owned(),
            ),
        ),
    ];
    for (content, expected) in cases {
        for declared_format in [
            None,
            Some(Format::Drat),
            Some(Format::Lrat),
            Some(Format::Frat),
        ] {
            let reader =
                ProofReader::new(Input::from_bytes("p", content), declared_format, None, 8);
            let actual = reader
                .map(|reader| reader.format())
                .map_err(|error| error.to_string());
            assert_eq!(actual, expected, "{}", content.escape_ascii());
        }
    }
    let drat = ProofReader::new(Input::from_bytes("p.frat", "1 2 0\n"), None, None, 8);
    assert!(!drat.unwrap().format().is_hinted());
}

/// Reading one byte at a time leaves too few buffered for the vector decoder.
#[test]
fn the_vector_and_scalar_decoders_agree_on_corrupted_steps() {
    // The first 16 KiB are buffered in any case, to detect the format.
    let padding = [&b"d"[..], &[2; 200], &[0]].concat().repeat(85);
    let steps = b"a\x80\x01\x03\x04\0\x82\x81\x01\x85\x80\x80\x7f\0d\x06\x08\0".repeat(12);
    let is_padding = |step: &Step| match step {
        Step::Delete(literals) => literals.len() == 200,
        Step::DeleteIds(ids) => ids.len() == 200,
        Step::Add(_) => false,
    };
    let list_steps = |bytes: &[u8], format, read_size| {
        let input = Input::from_reader("p", ChunkedReader(Cursor::new(bytes.to_vec()), read_size));
        let mut reader = ProofReader::new(input, Some(format), Some(Notation::Binary), 0).unwrap();
        let (mut batch, mut results) = (Batch::new(), Vec::new());
        loop {
            match reader.read(&mut batch) {
                Ok(true) => results.extend(
                    batch
                        .steps()
                        .filter(|(step, _)| !is_padding(step))
                        .map(|step| format!("{step:?}")),
                ),
                final_result => return (results, final_result.map_err(|error| error.to_string())),
            }
        }
    };
    let unhinted_steps = b"a\x80\x01\x03\x85\x80\x80\x7f\0d\x06\x82\x81\x01\0".repeat(14);
    for (format, steps) in [(Format::Lsr, steps), (Format::Dsr, unhinted_steps)] {
        let bytes = [&padding[..], &steps].concat();
        assert_eq!(list_steps(&bytes, format, usize::MAX).1, Ok(false));
        for index in padding.len() + 50..padding.len() + 80 {
            for byte in [0, 1, 3, 0x80, 0x81, b'a'] {
                let mut corrupt_bytes = bytes.clone();
                corrupt_bytes[index] = byte;
                let [scalar, vector] =
                    [1, usize::MAX].map(|size| list_steps(&corrupt_bytes, format, size));
                assert_eq!(vector, scalar, "{format} with {byte} at {index}");
            }
        }
    }
}
