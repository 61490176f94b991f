//! Sums that add up across blocks of rows, threads and partitions.

/// The sum over some rows, to which the sum over others can be added.
pub(crate) trait Additive {
    fn add(&mut self, other: Self);
}

impl Additive for f64 {
    fn add(&mut self, other: Self) {
        *self += other;
    }
}

/// Whether any row has something.
impl Additive for bool {
    fn add(&mut self, other: Self) {
        *self |= other;
    }
}

/// The shorter list ends in zeros, as that of a partition without rows in the last folds does.
impl<T: Additive> Additive for Vec<T> {
    fn add(&mut self, other: Self) {
        let mut terms = other.into_iter();
        self.iter_mut().zip(&mut terms).for_each(|(sum, term)| sum.add(term));
        self.extend(terms);
    }
}

impl<T: Additive, const N: usize> Additive for [T; N] {
    fn add(&mut self, other: Self) {
        self.iter_mut().zip(other).for_each(|(sum, term)| sum.add(term));
    }
}

impl<D: ndarray::Dimension> Additive for ndarray::Array<f64, D> {
    fn add(&mut self, other: Self) {
        *self += &other;
    }
}

/// Makes a struct add up field by field.
macro_rules! additive {
    ($name:ident: $($field:ident),+) => {
        impl $crate::data::Additive for $name {
            fn add(&mut self, other: Self) {
                let Self { $($field),+ } = other;
                $($crate::data::Additive::add(&mut self.$field, $field);)+
            }
        }
    };
}
pub(crate) use additive;
