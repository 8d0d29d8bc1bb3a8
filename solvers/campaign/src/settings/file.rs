//! Reads a campaign from TOML.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use toml::{Spanned, Value};
use toughnut_certify::Solver;
use toughnut_common::{QuantityError, parse_memory, parse_seeds, parse_time, suggest_name};

use super::campaign::Campaign;
use crate::Error;

const KEYS: &[&str] = &[
    "description",
    "instances",
    "family",
    "with",
    "relaxed",
    "solvers",
    "timeout",
    "cpu-timeout",
    "memory",
    "check",
    "check-timeout",
    "check-memory",
    "checker",
    "verify-with",
    "forward",
    "stats",
    "seeds",
    "repeats",
    "jobs",
];
const SOLVER_KEYS: [&str; 3] = ["name", "command", "version"];
const MAX_FILE_BYTES: u64 = 64 << 20;

impl Campaign {
    /// Reads a campaign file. Relative paths are resolved against its directory.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is invalid.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = std::fs::File::open(path).map_err(Error::from_read(path))?;
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(file);
        let mut bytes = Vec::new();
        decoder
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::from_read(path))?;
        let name = path.display().to_string();
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::Setting(format!(
                "{name} is over 64 MiB, the limit for a campaign"
            )));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            create_parse_error(
                &name,
                &bytes,
                error.valid_up_to(),
                "this is not UTF-8; save the file as UTF-8",
            )
        })?;
        let mut campaign = Self::from_toml(&name, text)?;
        campaign.base = path.parent().unwrap_or(Path::new("")).to_owned();
        let base = &campaign.base;
        let solvers = campaign.solvers.into_iter();
        campaign.solvers = solvers.map(|solver| solver.in_directory(base)).collect();
        let families = campaign.families.into_iter();
        campaign.families = families.map(|family| family.in_directory(base)).collect();
        campaign.checker = campaign.checker.map(|checker| checker.in_directory(base));
        campaign.verify_with = campaign.verify_with.map(|solver| solver.in_directory(base));
        Ok(campaign)
    }

    /// Parses a campaign from TOML. `name` is the file name for error messages.
    ///
    /// # Errors
    ///
    /// If `text` is not valid TOML, or has an invalid key or value.
    pub fn from_toml(name: &str, text: &str) -> Result<Self, Error> {
        // TOML accepts LF and CRLF line endings, but not a lone CR.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let create_error =
            |offset, reason: &str| create_parse_error(name, text.as_bytes(), offset, reason);
        let table: BTreeMap<Spanned<String>, Value> = toml::from_str(&text).map_err(|error| {
            let offset = text.floor_char_boundary(error.span().unwrap_or_default().start);
            let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
            let line = text[start..].lines().next().unwrap_or_default();
            create_error(
                offset,
                &format!("{}, in `{}`", error.message(), format_excerpt(line)),
            )
        })?;
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);

        let mut campaign = Self::default();
        let mut seen_keys = Vec::new();
        for (key, value) in entries {
            let mut apply_entry = || {
                let key = resolve_key(key.get_ref(), KEYS)?;
                // `solvers = [...]` and `[[solver]]` tables may be combined.
                if seen_keys.contains(&key) && key != "solvers" {
                    return Err(Error::Setting(format!("`{key}` is given twice")));
                }
                seen_keys.push(key);
                campaign
                    .set_key(key, value)
                    .map_err(|error| Error::Setting(format!("{key}: {error}")))
            };
            apply_entry().map_err(|error| create_error(key.span().start, &error.to_string()))?;
        }
        if !seen_keys.contains(&"timeout") {
            campaign.extend_wall_timeout();
        }
        Ok(campaign)
    }

    fn set_key(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        match key {
            "description" => self.description = parse_text(value)?,
            "with" => self.with = Some(parse_text(value)?),
            "timeout" => self.timeout = parse_quantity(value, parse_time)?,
            "check-timeout" => self.check_timeout = Some(parse_quantity(value, parse_time)?),
            "memory" => self.memory = parse_quantity(value, parse_memory)?,
            "cpu-timeout" => self.cpu_timeout = Some(parse_quantity(value, parse_time)?),
            "check-memory" => self.check_memory = Some(parse_quantity(value, parse_memory)?),
            "forward" => self.forward = parse_flag(value)?,
            "check" => self.check = parse_flag(value)?,
            "checker" => self.checker = Some(parse_text(value)?.parse()?),
            "verify-with" => self.verify_with = Some(parse_text(value)?.parse()?),
            "relaxed" => self.relaxed = parse_flag(value)?,
            "repeats" => self.repeats = parse_count(value)?,
            "jobs" => self.jobs = Some(parse_count(value)?),
            _ => {
                for item in value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice)
                {
                    match (key, item) {
                        ("instances", _) => self.instances.push(parse_text(item)?.into()),
                        ("family", _) => self.families.push(parse_text(item)?.parse()?),
                        ("seeds", _) => self.seeds.extend(parse_quantity(item, parse_seeds)?),
                        ("stats", _) => self.statistics.push(parse_text(item)?.parse()?),
                        (_, Value::Table(table)) => self.solvers.push(parse_solver(table)?),
                        _ if value.is_array() => self.solvers.push(parse_text(item)?.parse()?),
                        _ => self.solvers.extend(Solver::parse_list(&parse_text(item)?)?),
                    }
                }
            }
        }
        Ok(())
    }
}

fn parse_solver(table: &toml::Table) -> Result<Solver, Error> {
    let mut fields = BTreeMap::new();
    for (key, value) in table {
        if KEYS.contains(&key.as_str()) {
            return Err(Error::Setting(format!(
                "`{key}` is a top-level key; move it above the first [[solver]]"
            )));
        }
        if fields
            .insert(resolve_key(key, &SOLVER_KEYS)?, parse_text(value)?)
            .is_some()
        {
            return Err(Error::Setting(format!("`{key}` is given twice")));
        }
    }
    let solver = match (fields.get("name"), fields.get("command")) {
        (Some(name), Some(command)) => Solver::named(name, command),
        (Some(text), None) | (None, Some(text)) => text.parse(),
        (None, None) => {
            return Err(Error::Setting(
                "a solver's table needs a `command`".to_owned(),
            ));
        }
    };
    Ok(solver?.with_version(fields.remove("version")))
}

/// Matches `input` case-insensitively, and accepts `_` for `-` and a singular for a plural.
fn resolve_key(input: &str, keys: &[&'static str]) -> Result<&'static str, Error> {
    let normalized_key = input.trim().to_lowercase().replace('_', "-");
    let key = keys
        .iter()
        .find(|key| **key == normalized_key || key.strip_suffix('s') == Some(&normalized_key));
    key.copied().ok_or_else(|| {
        Error::Setting(format!(
            "unknown key `{input}`; {}",
            suggest_name(input, keys.iter().copied())
        ))
    })
}

fn parse_text(value: &Value) -> Result<String, Error> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        other => Err(Error::Setting(format!(
            "expected text or a number, found a value of type {}",
            other.type_str()
        ))),
    }
}

fn parse_quantity<T>(
    value: &Value,
    parse: fn(&str) -> Result<T, QuantityError>,
) -> Result<T, Error> {
    parse(&parse_text(value)?).map_err(|error| Error::Setting(error.to_string()))
}

fn parse_flag(value: &Value) -> Result<bool, Error> {
    let parse_string = || value.as_str()?.trim().to_lowercase().parse().ok();
    let flag = value.as_bool().or_else(parse_string);
    flag.ok_or_else(|| Error::Setting("expected true or false".to_owned()))
}

fn parse_count(value: &Value) -> Result<u32, Error> {
    let text = parse_text(value)?;
    let count = text.parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| Error::Setting(format!("expected a positive integer, found {text}")))
}

fn create_parse_error(name: &str, text: &[u8], offset: usize, reason: &str) -> Error {
    let line = 1 + text
        .iter()
        .take(offset)
        .filter(|&&byte| byte == b'\n')
        .count();
    Error::Read(toughnut_records::Error::Malformed {
        file: name.to_owned(),
        line,
        reason: reason.to_owned(),
    })
}

/// Truncates `line` to 60 characters, and escapes non-printable ones.
fn format_excerpt(line: &str) -> String {
    let escape_char = |character: char| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => character.escape_debug().to_string(),
    };
    let start: String = line.chars().take(60).map(escape_char).collect();
    start + line.chars().nth(60).map_or("", |_| "...")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const VALID_TOML: &str = r#"
instances = ["mchess:4", "échecs/a b.cnf"]
relaxed = true
solvers = ["splr"]
timeout = 1.5
cpu-timeout = 1
check-timeout = 9
check-memory = 2
check = false
checker = "lrat-check {cnf} {proof.lrat}"
stats = ['a=b+', 'c=d']
memory = "1G"
seeds = [1, "4..5"]
repeats = 2

[[solver]]
name = "mine, tuned"
command = "./mine {cnf}"
version = "7"
"#;

    #[test]
    fn every_key_is_read() {
        let campaign = Campaign::from_toml("c", VALID_TOML).unwrap();
        assert_eq!(
            campaign.instances,
            ["mchess:4", "échecs/a b.cnf"].map(Path::new)
        );
        assert!(campaign.relaxed);
        let names: Vec<_> = campaign.solvers.iter().map(Solver::name).collect();
        assert_eq!(names, ["splr", "mine, tuned"]);
        assert_eq!(campaign.solvers[1].version(), Some("7"));
        assert_eq!(campaign.timeout, Duration::from_millis(1500));
        assert_eq!(campaign.check_timeout, Some(Duration::from_secs(9)));
        assert_eq!(campaign.cpu_timeout, Some(Duration::from_secs(1)));
        assert_eq!(
            (campaign.check, campaign.check_memory),
            (false, Some(2 << 20))
        );
        assert_eq!(
            campaign.checker.unwrap().command(),
            "lrat-check {cnf} {proof.lrat}"
        );
        assert_eq!(
            campaign.statistics,
            ["a=b+", "c=d"].map(|text| text.parse().unwrap())
        );
        assert_eq!(
            (campaign.memory, campaign.seeds, campaign.repeats),
            (1 << 30, vec![1, 4, 5], 2)
        );
    }

    #[test]
    fn encoding_and_key_spelling_do_not_affect_parsing() {
        let directory = tempfile::tempdir().unwrap();
        let read_campaign = |bytes: &[u8]| {
            let path = directory.path().join("c.toml");
            std::fs::write(&path, bytes).unwrap();
            Campaign::read(path).unwrap()
        };
        let with_bom = format!("\u{feff}{}", VALID_TOML.replace('\n', "  \r\n"));
        let utf16: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variant_toml = VALID_TOML
            .replace("check-timeout", "Check_Timeout")
            .replace("repeats = 2", "REPEAT='2'");
        for variant in [with_bom.as_bytes(), &utf16, variant_toml.as_bytes()] {
            assert_eq!(read_campaign(variant), read_campaign(VALID_TOML.as_bytes()));
        }
    }

    #[test]
    fn errors_report_the_line_number() {
        let cases = [
            (
                "\ntimout = 3",
                "line 2: unknown key `timout`; did you mean `timeout`?",
            ),
            (
                "timeout = 3\nTimeout = 4",
                "line 2: `timeout` is given twice",
            ),
            (
                "repeats = 0",
                "line 1: repeats: expected a positive integer",
            ),
            (
                "\n\nsolvers = ['spl']",
                "line 3: solvers: no solver is called `spl`",
            ),
            ("[[solver]]\ncommand = 'splr'\ntimeout = 3", "move it above"),
            ("\ninstances = [mchess:8]", "line 2: "),
            ("jobs =\u{a0}'é'", "in `jobs =\\u{a0}'é'`"),
        ];
        for (text, expected) in cases {
            let message = Campaign::from_toml("c", text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
