//! The position of each lemma in the proof. Read only on a rejection, so optimised for memory.

use toughnut_cnf::Location;

use crate::shared::stop_reason::StepPosition;

/// Marks an implicit lemma. It is unambiguous, since an explicit lemma's step delta is at least 1.
const IMPLICIT: [u16; 2] = [0, 0];
/// Marks a position whose delta overflows `u16`; it is stored in `absolute_positions`.
const ABSOLUTE: [u16; 2] = [0, 1];

/// Delta encoding: each lemma's distance from the previous one, in steps and in lines or bytes.
#[derive(Default)]
pub struct LemmaPositions {
    deltas: Vec<[u16; 2]>,
    absolute_positions: Vec<StepPosition>,
    previous_position: Option<StepPosition>,
}

impl LemmaPositions {
    #[inline]
    pub fn push(&mut self, position: Option<StepPosition>) {
        let Some(position) = position else {
            return self.deltas.push(IMPLICIT);
        };
        let delta = self
            .previous_position
            .replace(position)
            .and_then(|previous_position| {
                let ((Location::Line(from), Location::Line(to))
                | (Location::Byte(from), Location::Byte(to))) =
                    (previous_position.location, position.location)
                else {
                    return None;
                };
                let step_delta = (position.step_number - previous_position.step_number)
                    .try_into()
                    .ok()?;
                Some([step_delta, (to - from).try_into().ok()?])
            });
        self.deltas.push(delta.unwrap_or(ABSOLUTE));
        self.absolute_positions
            .extend(delta.is_none().then_some(position));
    }

    /// Returns the position of the lemma with 0-based `index`, in O(`index`) time.
    pub fn get(&self, index: usize) -> Option<StepPosition> {
        if self.deltas[index] == IMPLICIT {
            return None;
        }
        let mut absolute_positions = self.absolute_positions.iter().copied();
        self.deltas[..=index]
            .iter()
            .fold(None, |previous_position, &delta| {
                if delta == ABSOLUTE {
                    return absolute_positions.next();
                }
                let (
                    StepPosition {
                        step_number: step,
                        mut location,
                    },
                    [step_delta, offset_delta],
                ) = (previous_position?, delta.map(u64::from));
                let (Location::Line(offset) | Location::Byte(offset)) = &mut location;
                *offset += offset_delta;
                let step = step + step_delta;
                Some(StepPosition {
                    step_number: step,
                    location,
                })
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delta_absolute_and_implicit_positions_round_trip() {
        let input = [
            None,
            Some((1, 0)),
            Some((2, 65_535)),
            None,
            Some((3, 131_071)),
            Some((70_000, 131_072)),
            Some((70_001, 131_072)),
        ];
        let mut positions = LemmaPositions::default();
        let input = input.map(|input| input.map(|(step, byte)| (step, Location::Byte(byte))));
        for position in input {
            positions.push(position.map(|(step, location)| StepPosition {
                step_number: step,
                location,
            }));
        }
        for (index, expected) in input.into_iter().enumerate() {
            let actual = positions.get(index);
            assert_eq!(
                actual.map(|actual| (actual.step_number, actual.location)),
                expected
            );
        }
    }
}
