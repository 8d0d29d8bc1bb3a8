use std::ops::Index;

/// A sequence of lists, stored contiguously in one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists<T> {
    items: Vec<T>,
    starts: Vec<usize>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            starts: vec![0],
        }
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Builds `count` lists from `(list index, item)` pairs.
    pub fn from_pairs(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(index, _)| starts[index + 2] += 1);
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items = vec![T::default(); starts[count + 1]];
        pairs.for_each(|(index, item)| {
            items[starts[index + 1]] = item;
            starts[index + 1] += 1;
        });
        starts.pop();
        Self { items, starts }
    }

    /// Appends a list.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    /// Moves all lists of `other` to the end.
    pub fn append(&mut self, other: &mut Self) {
        let offset = self.items.len();
        self.starts
            .extend(other.starts.drain(1..).map(|start| offset + start));
        self.items.append(&mut other.items);
    }

    /// Removes all lists, and keeps the allocations.
    pub fn clear(&mut self) {
        self.items.clear();
        self.starts.truncate(1);
    }

    /// The total length of the lists.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no list.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The lists in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// Each item with the index of its list.
    pub fn entries(&self) -> impl Iterator<Item = (usize, T)> + Clone {
        self.iter()
            .enumerate()
            .flat_map(|(index, list)| list.iter().map(move |&item| (index, item)))
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: usize) -> &[T] {
        &self.items[self.starts[index]..self.starts[index + 1]]
    }
}
