//! Which rows are compared with each other.

/// Rows grouped by query. The rows of a query need not be adjacent.
///
/// ```
/// let queries = linmodel::rank::Queries::new(&["b", "a", "b"]);
/// assert_eq!(queries.iter().collect::<Vec<_>>(), [&[1][..], &[0, 2]]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queries {
    members: Vec<usize>,
    starts: Vec<usize>,
}

impl Queries {
    /// Groups rows with equal ids. Queries are numbered in the order of their ids.
    pub fn new<Q: Ord>(ids: &[Q]) -> Self {
        let mut members: Vec<usize> = (0..ids.len()).collect();
        members.sort_by_key(|&row| &ids[row]);
        let mut starts = vec![0];
        for query in members.chunk_by(|&a, &b| ids[a] == ids[b]) {
            starts.push(starts[starts.len() - 1] + query.len());
        }
        Self { members, starts }
    }

    /// One query, in which every row is compared with every other.
    pub fn single(rows: usize) -> Self {
        Self::new(&vec![(); rows])
    }

    /// The number of queries.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of rows in all queries together.
    pub fn rows(&self) -> usize {
        self.members.len()
    }

    /// The rows of each query, in increasing order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        (0..self.count()).map(|query| self.rows_of(query))
    }

    pub(crate) fn rows_of(&self, query: usize) -> &[usize] {
        &self.members[self.starts[query]..self.starts[query + 1]]
    }
}
