//! Many strings in one allocation.

/// A list of strings, stored end to end.
#[derive(Clone, Debug, Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    /// An empty list with capacity for `count` strings of `byte_count` bytes in total.
    pub fn with_capacity(count: usize, byte_count: usize) -> Self {
        Self { text: String::with_capacity(byte_count), ends: Vec::with_capacity(count) }
    }

    /// Adds one string.
    #[inline]
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    /// Adds all strings of `other`.
    #[cfg(feature = "table")]
    pub fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&other.text);
    }

    /// The string at `index`, or an empty one if `index` is out of range.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        &self.text[index.checked_sub(1).map_or(0, |previous| self.ends[previous])..end]
    }

    /// All strings, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.ends.len()).map(|index| self.get(index))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Strings {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let mut strings = Self::with_capacity(items.size_hint().0, 0);
        items.for_each(|item| strings.push(item.as_ref()));
        strings
    }
}
