//! Permutations on which quicksort with a middle or median-of-three pivot takes quadratic time.
//!
//! The two most extreme values of each range are put at its middle and at one end, so a partition removes only those
//! two. Where the other values move depends on the partition scheme, and takes constant time to simulate.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::generate) enum Partition {
    /// Hoare's and Sedgewick's schemes.
    TwoPointers,
    /// The pivot is first swapped to the front.
    PivotFirst,
    /// Lomuto's scheme with the pivot swapped to the back, and partitions into new lists.
    Stable,
}

/// Returns a permutation of `0..length`. For an odd `length`, all definitions of the middle index agree.
pub(super) fn build_killer_ranks(partition: Partition, length: usize) -> Vec<i64> {
    // The original indices of the range, and of the removed values from the most extreme one.
    let (mut indices, mut removed_indices) = (Vec::from_iter(0..length), Vec::new());
    if partition == Partition::Stable {
        let (mut left_end, mut right_indices) = (length / 2, std::collections::VecDeque::from_iter(length / 2..length));
        while right_indices.len() >= 2 {
            removed_indices.extend(right_indices.pop_back().into_iter().chain(right_indices.pop_front()));
            if left_end > 0 {
                left_end -= 1;
                right_indices.push_front(left_end);
            }
        }
        indices = (0..left_end).chain(right_indices).collect();
    }
    while indices.len() >= 3 {
        let middle = (indices.len() - 1) / 2;
        removed_indices.extend(indices.pop());
        removed_indices.push(indices.swap_remove(middle));
    }
    let mut ranks = vec![0; length];
    for (rank, index) in removed_indices.into_iter().chain(indices).enumerate() {
        match partition {
            Partition::PivotFirst => ranks[length - 1 - index] = rank as i64,
            _ => ranks[index] = (length - 1 - rank) as i64,
        }
    }
    ranks
}
