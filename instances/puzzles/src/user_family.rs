//! User-defined families: specs whose constraints a generator prints.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use crate::SpecProblem::{self, Invalid};
use crate::constraints;
use crate::syntax::{self, FamilySyntax, SpecKey, SpecValues, ValueKind};

/// The parameter that receives the size after the colon.
const SIZE_PARAMETER: &str = "n";
/// Reports interpret these keys, so they cannot select a generator's problem.
const RESERVED_KEYS: [&str; 7] = [
    "file", "encoding", "order", "symmetry", "family", "size", "solver",
];

/// The source of a user-defined family's instances.
pub trait Generator: Send + Sync {
    /// Returns DIMACS, OPB, KNF or WCNF text. `values` has the value of each registered parameter,
    /// in order, and must determine the constraints.
    ///
    /// # Errors
    /// The cause of the failure, as a phrase that can follow "the generator".
    fn generate(&self, values: &[String]) -> Result<Vec<u8>, String>;
}

#[derive(Clone)]
pub(crate) struct UserFamily {
    pub syntax: &'static FamilySyntax,
    parameters: Vec<&'static str>,
    generator: Arc<dyn Generator>,
}

/// The registry is global because specs are plain text and are parsed at many call sites.
static USER_FAMILIES: RwLock<Vec<UserFamily>> = RwLock::new(Vec::new());

pub(crate) fn list_user_families() -> Vec<UserFamily> {
    let families = USER_FAMILIES.read();
    families.unwrap_or_else(PoisonError::into_inner).clone()
}

/// Whether `text` can name a user-defined family or one of its parameters.
pub fn is_spec_identifier(text: &str) -> bool {
    let is_valid = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    text.len() < 32
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(is_valid)
}

impl UserFamily {
    /// Registers the family `name`, replacing any earlier family with that name.
    pub fn register(
        name: &str,
        parameters: &[&str],
        generator: Arc<dyn Generator>,
    ) -> Result<(), SpecProblem> {
        if name.len() < 2 || !is_spec_identifier(name) {
            return Err(Invalid(
                "a family's name is a letter and then 1 to 30 letters, digits, `-` or `_`".into(),
            ));
        }
        let encoding_keys = constraints::SYNTAX.keys.iter();
        let encoding_keys = Vec::from_iter(encoding_keys.filter(|key| key.name != "file").cloned());
        let (mut keys, mut parameter_names) = (Vec::new(), Vec::new());
        for parameter in parameters {
            let name: &str = parameter.to_ascii_lowercase().replace('_', "-").leak();
            let is_encoding_key = encoding_keys.iter().any(|key| key.name == name);
            if !is_spec_identifier(name)
                || RESERVED_KEYS.contains(&name)
                || is_encoding_key && name != "seed"
            {
                return Err(Invalid(format!(
                    "the parameter name {{{parameter}}} is reserved or invalid; choose another"
                )));
            }
            if name != SIZE_PARAMETER && !is_encoding_key && !parameter_names.contains(&name) {
                let kind = ValueKind::Parameter;
                keys.push(SpecKey { name, kind });
            }
            parameter_names.push(name);
        }
        keys.extend(encoding_keys);
        let example = format!("{}:10", name.to_ascii_lowercase()).leak();
        let family = Self {
            syntax: Box::leak(Box::new(FamilySyntax::new(example, keys))),
            parameters: parameter_names,
            generator,
        };
        let mut families = (USER_FAMILIES.write()).unwrap_or_else(PoisonError::into_inner);
        families.retain(|other| other.syntax.name != family.syntax.name);
        families.push(family);
        Ok(())
    }

    pub fn parse_spec(&self, values: &mut SpecValues) -> Result<GeneratorCall, SpecProblem> {
        let size = match self.parameters.contains(&SIZE_PARAMETER) {
            true => Some(syntax::parse_count("the size", &values.get_sides(1)?[0])?),
            false if values.get_sides(usize::MAX).is_ok() => {
                return Err(Invalid(
                    "the family's command has no {n}, so its specs have no size".into(),
                ));
            }
            false => None,
        };
        let mut parse_value = |&name: &&'static str| {
            let value = match (name, values.get(name)) {
                (SIZE_PARAMETER, _) => return Ok(size.unwrap_or_default().to_string()),
                ("seed", _) => {
                    values.is_seeded = true;
                    values.parse_seed()?.to_string()
                }
                (_, Some(value)) if !value.is_empty() => value.to_owned(),
                _ => {
                    return Err(Invalid(format!(
                        "{name}= is missing, and the family's command has {{{name}}}"
                    )));
                }
            };
            values.set_canonical(name, value.clone());
            Ok(value)
        };
        let values = self.parameters.iter().map(&mut parse_value);
        Ok(GeneratorCall {
            values: values.collect::<Result<_, _>>()?,
            generator: Arc::clone(&self.generator),
            size,
        })
    }
}

/// A user-defined family's generator, with the parameter values of one spec.
#[derive(Clone)]
pub struct GeneratorCall {
    generator: Arc<dyn Generator>,
    values: Vec<String>,
    pub(crate) size: Option<usize>,
}

impl GeneratorCall {
    /// The value of each parameter.
    pub fn values(&self) -> &[String] {
        &self.values
    }

    /// Returns the generator's output.
    ///
    /// # Errors
    /// Propagates the error of [`Generator::generate`].
    pub fn run_generator(&self) -> Result<Vec<u8>, String> {
        self.generator.generate(&self.values)
    }
}

impl fmt::Debug for GeneratorCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GeneratorCall").field(&self.values).finish()
    }
}
