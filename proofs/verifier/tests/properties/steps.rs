//! Proof steps as plain data, with a serializer that is independent of `ProofWriter`.

use toughnut_cnf::Input;
use toughnut_formats::{self as formats, Batch, Format, Notation, ProofReader};

pub type Clause = Vec<i32>;

#[derive(Clone, Debug, Default)]
pub struct Lemma {
    pub id: i64,
    pub clause: Clause,
    /// The witness without the first literal, which is true unless `substitution` remaps it.
    pub witness: Option<Vec<i32>>,
    pub substitution: Vec<[i32; 2]>,
    pub hints: Vec<i64>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Add(Lemma),
    Delete(Clause),
    DeleteIds(Vec<i64>),
}

impl Lemma {
    pub fn plain(clause: Clause) -> Self {
        Self {
            clause,
            ..Self::default()
        }
    }

    /// Removes repeats of the first literal, which the formats use to delimit the parts of a step.
    pub fn normalize(&mut self) {
        let Some(&pivot) = self.clause.first() else {
            return (self.witness, self.substitution) = (None, Vec::new());
        };
        self.clause.retain(|&literal| literal != pivot);
        self.clause.insert(0, pivot);
        if let Some(witness) = &mut self.witness {
            witness.retain(|&literal| literal != pivot);
        }
    }

    fn to_literals(&self) -> Vec<i32> {
        let mut literals = self.clause.clone();
        if let Some(witness) = &self.witness {
            literals.push(self.clause[0]);
            literals.extend(witness);
            if !self.substitution.is_empty() {
                literals.push(self.clause[0]);
                literals.extend(self.substitution.as_flattened());
            }
        }
        literals
    }
}

pub fn serialize_proof(proof: &[Step], format: Format, notation: Notation) -> Vec<u8> {
    let terminate_literals =
        |literals: &[i32]| -> Vec<i64> { literals.iter().map(|&l| l.into()).chain([0]).collect() };
    let mut bytes = Vec::new();
    for step in proof {
        let (text_prefix, binary_prefix, numbers): (&str, u8, Vec<i64>) = match step {
            Step::Add(lemma) if format.is_hinted() => {
                let parts: [&[i64]; 4] = [
                    &[lemma.id],
                    &terminate_literals(&lemma.to_literals()),
                    &lemma.hints,
                    &[0],
                ];
                ("", b'a', parts.concat())
            }
            Step::Add(lemma) => ("", b'a', terminate_literals(&lemma.to_literals())),
            Step::Delete(clause) => ("d ", b'd', terminate_literals(clause)),
            Step::DeleteIds(ids) => ("1 d ", b'd', [&ids[..], &[0]].concat()),
        };
        if notation == Notation::Text {
            let tokens: Vec<_> = numbers.iter().map(i64::to_string).collect();
            bytes.extend(format!("{text_prefix}{}\n", tokens.join(" ")).bytes());
            continue;
        }
        bytes.push(binary_prefix);
        for number in numbers {
            push_varint(
                &mut bytes,
                2 * number.unsigned_abs() + u64::from(number < 0),
            );
        }
    }
    bytes
}

pub fn push_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value > 127 {
        bytes.push(128 + (value % 128) as u8);
        value /= 128;
    }
    bytes.push(value as u8);
}

pub fn parse_proof(bytes: Vec<u8>, format: Format) -> Vec<Step> {
    let input = Input::from_bytes("emitted", bytes);
    let mut reader = ProofReader::new(input, Some(format), None, 0).unwrap();
    let (mut batch, mut proof) = (Batch::new(), Vec::new());
    while reader.read(&mut batch).unwrap() {
        proof.extend(batch.steps().map(|(step, _)| match step {
            formats::Step::Add(addition) => Step::Add(Lemma {
                id: addition.id as i64,
                clause: addition.clause.to_vec(),
                witness: addition.witness.get(1..).map(<[_]>::to_vec),
                substitution: addition.substitution.as_chunks().0.to_vec(),
                hints: addition.hints.to_vec(),
            }),
            formats::Step::Delete(clause) => Step::Delete(clause.to_vec()),
            formats::Step::DeleteIds(ids) => Step::DeleteIds(ids.to_vec()),
        }));
    }
    proof
}
