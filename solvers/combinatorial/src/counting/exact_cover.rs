//! Exact cover as a transfer matrix, in Knuth's terminology: options are chosen to cover items.
//!
//! The primary items are swept in order, and an option is chosen at its first item. An item is on
//! the frontier, and occupies a state bit, from the first layer that can cover it to the last. Its
//! `CoverRule` is checked when it leaves the frontier.

use std::ops::Range;

use toughnut_boards::{Region, Square};

use super::transfer::TransferProblem;

/// The estimated memory per option during construction, and per item of an option.
pub(crate) const OPTION_BYTES: usize = 128;
pub(crate) const ITEM_BYTES: usize = 12;

/// The constraint on the number of options that cover an item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CoverRule {
    Once,
    AtMostOnce,
    /// Valid only for secondary items.
    AtLeastOnce,
}

/// A set of items, as bits of one word of the state.
#[derive(Clone, Copy)]
struct ItemMask {
    word: usize,
    bits: u64,
    /// For an option, the items that must be uncovered. For expiring items, those that must be
    /// covered.
    strict_bits: u64,
}

struct Layer {
    /// The state bit of the layer's primary item.
    bit: usize,
    /// The options whose first item is this layer's. Move 0 chooses none, and move k the k-th.
    options: Range<usize>,
    expiring_items: Vec<ItemMask>,
    /// The number of optional items that leave the frontier in later layers.
    remaining_optionals: usize,
}

pub(crate) struct ExactCover {
    /// The options, sorted by their first items.
    options: Vec<Vec<u32>>,
    masks: Vec<Vec<ItemMask>>,
    layers: Vec<Layer>,
    word_count: usize,
    uncovered_count: usize,
    /// The low bits of the first word, which count the items left uncovered so far.
    counter_mask: u64,
}

impl ExactCover {
    /// The first `primary_count` items are primary. Each option is a sorted list that starts with a
    /// primary item, and every secondary item occurs in some option. Exactly `uncovered_count`
    /// items must stay uncovered.
    pub fn new(
        rules: &[CoverRule],
        primary_count: usize,
        mut options: Vec<Vec<u32>>,
        uncovered_count: usize,
    ) -> Self {
        options.sort_unstable();
        options.dedup();
        let mut last_layer: Vec<_> = (0..rules.len() as u32).collect();
        for option in &options {
            let secondary_items = option
                .iter()
                .filter(|&&item| item as usize >= primary_count);
            secondary_items.for_each(|&item| last_layer[item as usize] = option[0]);
        }
        let mut items_by_last_layer: Vec<_> = (0..rules.len() as u32).collect();
        items_by_last_layer.sort_by_key(|&item| last_layer[item as usize]);

        let counter_bits = (usize::BITS - uncovered_count.leading_zeros()) as usize;
        let mut frontier = Frontier {
            item_bits: vec![None; rules.len()],
            free_bits: Vec::new(),
            width: counter_bits,
        };
        let is_optional = |item: u32| rules[item as usize] == CoverRule::AtMostOnce;
        let mut remaining_optionals = (0..rules.len() as u32).filter(|&i| is_optional(i)).count();
        let (mut masks, mut layers) = (Vec::new(), Vec::new());
        let expiring_items =
            items_by_last_layer.chunk_by(|&a, &b| last_layer[a as usize] == last_layer[b as usize]);
        for (item, expiring_items) in (0..primary_count as u32).zip(expiring_items) {
            let start = masks.len();
            for option in options[start..]
                .iter()
                .take_while(|candidate| candidate[0] == item)
            {
                masks.push(
                    frontier.build_masks(option, |i| rules[i as usize] != CoverRule::AtLeastOnce),
                );
            }
            remaining_optionals -= expiring_items.iter().filter(|&&i| is_optional(i)).count();
            layers.push(Layer {
                bit: frontier.allocate_bit(item),
                options: start..masks.len(),
                expiring_items: frontier.build_masks(expiring_items, |i| !is_optional(i)),
                remaining_optionals,
            });
            let freed_bits = expiring_items
                .iter()
                .filter_map(|&i| frontier.item_bits[i as usize]);
            frontier.free_bits.extend(freed_bits);
        }
        Self {
            options,
            masks,
            layers,
            word_count: frontier.width.div_ceil(64).max(1),
            uncovered_count,
            counter_mask: (1 << counter_bits) - 1,
        }
    }

    /// Returns the options selected by `moves`, which has one entry per layer.
    pub fn selected_options<'a>(&'a self, moves: &'a [usize]) -> impl Iterator<Item = &'a [u32]> {
        let choices = self
            .layers
            .iter()
            .zip(moves)
            .filter(|(_, choice)| **choice > 0);
        choices.map(|(layer, choice)| &self.options[layer.options.start + choice - 1][..])
    }
}

/// Allocates a state bit to each item, and reuses the bits of expired items.
struct Frontier {
    item_bits: Vec<Option<usize>>,
    free_bits: Vec<usize>,
    width: usize,
}

impl Frontier {
    fn allocate_bit(&mut self, item: u32) -> usize {
        *self.item_bits[item as usize].get_or_insert_with(|| {
            let bit = self.free_bits.pop().unwrap_or(self.width);
            self.width = self.width.max(bit + 1);
            bit
        })
    }

    fn build_masks(&mut self, items: &[u32], is_strict: impl Fn(u32) -> bool) -> Vec<ItemMask> {
        let mut bits: Vec<_> = items
            .iter()
            .map(|&i| (self.allocate_bit(i), is_strict(i)))
            .collect();
        bits.sort_unstable();
        let to_mask = |bits: &[(usize, bool)]| ItemMask {
            word: bits[0].0 / 64,
            bits: bits.iter().map(|&(bit, _)| 1 << (bit % 64)).sum(),
            strict_bits: (bits
                .iter()
                .map(|&(bit, is_strict)| u64::from(is_strict) << (bit % 64)))
            .sum(),
        };
        let mut masks = Vec::with_capacity(1);
        masks.extend(bits.chunk_by(|a, b| a.0 / 64 == b.0 / 64).map(to_mask));
        masks
    }
}

impl TransferProblem for ExactCover {
    fn layer_count(&self) -> usize {
        self.layers.len()
    }

    fn word_count(&self) -> usize {
        self.word_count
    }

    #[inline]
    fn list_moves(&self, layer: usize, state: &[u64]) -> Range<usize> {
        let Layer { bit, options, .. } = &self.layers[layer];
        match state[bit / 64] >> (bit % 64) & 1 {
            1 => 0..1,
            _ => usize::from(self.uncovered_count == 0)..options.len() + 1,
        }
    }

    #[inline]
    fn apply_move(&self, layer: usize, choice: usize, state: &[u64], next: &mut [u64]) -> bool {
        let layer = &self.layers[layer];
        let option = match choice {
            0 => &[][..],
            _ => &self.masks[layer.options.start + choice - 1],
        };
        if option.iter().any(|m| state[m.word] & m.strict_bits != 0) {
            return false;
        }
        next.copy_from_slice(state);
        option.iter().for_each(|mask| next[mask.word] |= mask.bits);
        let mut uncovered_count = (state[0] & self.counter_mask) as usize;
        for mask in &layer.expiring_items {
            let uncovered_bits = mask.bits & !next[mask.word];
            if uncovered_bits & mask.strict_bits != 0 {
                return false;
            }
            uncovered_count += uncovered_bits.count_ones() as usize;
            next[mask.word] &= !mask.bits;
        }
        next[0] = next[0] & !self.counter_mask | uncovered_count as u64;
        (uncovered_count..=uncovered_count + layer.remaining_optionals)
            .contains(&self.uncovered_count)
    }
}

/// A region's squares as primary items.
pub(crate) struct SweepOrder<'a> {
    region: &'a Region,
    pub squares: Vec<Square>,
    /// The item of each square, in row-major order.
    items: Vec<u32>,
}

impl<'a> SweepOrder<'a> {
    /// The sweep runs along the longest side, which keeps the frontier small. A periodic axis
    /// counts half, since a sweep along it must store both ends.
    pub fn along_longest_side(region: &'a Region) -> Self {
        let (sides, periodic_axes, mut axes) =
            (region.size().sides(), region.periodic_axes(), [0, 1, 2]);
        axes.sort_by_key(|&axis| std::cmp::Reverse(sides[axis] << u8::from(!periodic_axes[axis])));
        Self::from_key(region, |square| axes.map(|axis| square.coordinates()[axis]))
    }

    pub fn from_key(region: &'a Region, sort_key: impl Fn(Square) -> [usize; 3]) -> Self {
        let mut squares: Vec<_> = region.squares().collect();
        squares.sort_by_key(|&square| sort_key(square));
        let mut items = vec![0; region.size().area()];
        for (&square, item) in squares.iter().zip(0..) {
            items[region.size().index(square)] = item;
        }
        Self {
            region,
            squares,
            items,
        }
    }

    /// The item of a square, unless it is removed.
    pub fn get_item(&self, square: Square) -> Option<u32> {
        (self.region.contains(square)).then(|| self.items[self.region.size().index(square)])
    }

    /// The squares among an option's items, sorted.
    pub fn to_piece(&self, option: &[u32]) -> Vec<Square> {
        let squares = option.iter().filter_map(|&i| self.squares.get(i as usize));
        let mut piece: Vec<_> = squares.copied().collect();
        piece.sort_unstable();
        piece
    }
}
