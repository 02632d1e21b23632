//! Counts a graph's simple paths by frontier dynamic programming, as in Knuth's Simpath.
//!
//! Restricted to the swept vertices, a path is a set of fragments. Its completions depend only on which frontier
//! vertices the fragments connect, so partial paths with equal connectivity share one state and one count.

use dashu_int::UBig;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::graph::Graph;

pub const MEMORY_LIMIT: usize = 1 << 30;

pub(super) type CountMap<Key> = IndexMap<Key, UBig, foldhash::fast::FixedState>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LimitExceeded {
    #[error("this maze has too many adjacent cycles to count its paths in {} GiB of memory", MEMORY_LIMIT >> 30)]
    Memory,
    #[error("this maze has too many cycles to count its paths in a few minutes")]
    Time,
}

const SLOT_BITS: u32 = 5;
const SLOT_COUNT: usize = (u128::BITS / SLOT_BITS) as usize;
/// One slot is reserved for a vertex that is swept without having been on the frontier.
pub const MAX_FRONTIER_WIDTH: usize = SLOT_COUNT - 1;

/// Identifies a frontier vertex, from 1 to [`SLOT_COUNT`]. For each slot, a state stores the mate (the slot at the
/// other end of the fragment that ends there) or one of the sentinel values below.
type Slot = u8;
const UNUSED: Slot = 0;
/// The other end of the fragment is the start or the target.
const ENDPOINT: Slot = 30;
const INTERIOR: Slot = 31;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State(u128);

impl State {
    fn get_mate(self, slot: Slot) -> Slot {
        (self.0 >> get_bit_offset(slot)) as Slot & INTERIOR
    }

    fn with_mate(self, slot: Slot, mate: Slot) -> Self {
        Self(self.0 ^ u128::from(self.get_mate(slot) ^ mate) << get_bit_offset(slot))
    }

    /// Extends a fragment to `slot` and returns its new end, or `None` if the vertex already has degree 2.
    fn enter_vertex(self, slot: Slot) -> Option<(Self, Slot)> {
        match self.get_mate(slot) {
            UNUSED => Some((self, slot)),
            INTERIOR => None,
            mate => Some((self.with_mate(slot, INTERIOR), mate)),
        }
    }

    /// Records that `first_slot` and `second_slot` are the two ends of one fragment.
    fn set_mates(self, first_slot: Slot, second_slot: Slot) -> Self {
        let state = if first_slot == ENDPOINT { self } else { self.with_mate(first_slot, second_slot) };
        if second_slot == ENDPOINT { state } else { state.with_mate(second_slot, first_slot) }
    }

    fn has_open_fragment(self) -> bool {
        (1..=SLOT_COUNT as Slot).any(|slot| (1..=SLOT_COUNT as Slot).contains(&self.get_mate(slot)))
    }
}

fn get_bit_offset(slot: Slot) -> u32 {
    u32::from(slot - 1) * SLOT_BITS
}

/// The size of a map entry, including hash table overhead and excluding the digits of its count.
const ENTRY_BYTES: usize = size_of::<(u64, State, UBig)>() + 48;
/// The typical number of entries per live state, including zeroed entries and pending updates.
const ENTRIES_PER_STATE: f64 = 3.0;

/// The edges from the current vertex to unswept vertices, with their multiplicities.
struct Transition {
    current_slot: Slot,
    /// An endpoint enters the frontier as the end of a fragment of length 0.
    is_new_endpoint: bool,
    new_adjacent_endpoints: State,
    outgoing_edges: Vec<(Slot, UBig)>,
    edge_pairs: Vec<(Slot, Slot, UBig)>,
}

impl Transition {
    /// Calls `emit` with each successor of `state`, or with `None` for a complete path.
    fn for_each_successor(&self, state: State, mut emit_state: impl FnMut(Option<State>, &UBig)) {
        let current_mate = if self.is_new_endpoint { ENDPOINT } else { state.get_mate(self.current_slot) };
        let state = State(state.with_mate(self.current_slot, UNUSED).0 | self.new_adjacent_endpoints.0);
        if current_mate == UNUSED || current_mate == INTERIOR {
            emit_state(Some(state), &UBig::ONE);
        }
        // Extends the fragment whose other end is `mate` to `next_slot`, unless that creates a cycle.
        let mut extend_fragment = |state: State, mate, next_slot, multiplicity| {
            let Some((state, new_mate)) = state.enter_vertex(next_slot).filter(|_| next_slot != mate) else { return };
            if (mate, new_mate) != (ENDPOINT, ENDPOINT) {
                emit_state(Some(state.set_mates(mate, new_mate)), multiplicity);
            } else if !state.has_open_fragment() {
                emit_state(None, multiplicity);
            }
        };
        if current_mate == UNUSED {
            for &(first_slot, second_slot, ref multiplicity) in &self.edge_pairs {
                if let Some((state, mate)) = state.enter_vertex(first_slot) {
                    extend_fragment(state, mate, second_slot, multiplicity);
                }
            }
        } else if current_mate != INTERIOR {
            for &(next_slot, ref multiplicity) in &self.outgoing_edges {
                extend_fragment(state, current_mate, next_slot, multiplicity);
            }
        }
    }
}

pub struct Sweep<'a> {
    graph: &'a Graph,
    is_swept: Vec<bool>,
    /// The vertex in each slot.
    frontier: [Option<usize>; SLOT_COUNT],
    /// Updated in place: most states keep their key, and so need no hash lookup.
    state_counts: CountMap<State>,
    pending_updates: Vec<(State, UBig)>,
    max_entries: usize,
    pub path_count: UBig,
}

impl<'a> Sweep<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            is_swept: vec![false; graph.cells.len()],
            frontier: [None; SLOT_COUNT],
            state_counts: CountMap::from_iter([(State(0), UBig::ONE)]),
            pending_updates: Vec::new(),
            max_entries: MEMORY_LIMIT / (ENTRY_BYTES + graph.estimate_count_bytes()),
            path_count: UBig::ZERO,
        }
    }

    pub fn has_capacity_for(&self, state_count: f64) -> bool {
        state_count * ENTRIES_PER_STATE <= self.max_entries as f64
    }

    /// Branches on the unswept edges of `vertex`, and returns the resulting state count.
    pub fn process_vertex(&mut self, vertex: usize) -> Result<usize, LimitExceeded> {
        let transition = self.advance_frontier(vertex);
        let retained_count = self.collect_updates(&transition)?;
        if self.state_counts.len() > 2 * retained_count {
            self.state_counts.retain(|_, path_count| !path_count.is_zero());
        }
        self.apply_updates()?;
        Ok(self.state_counts.len())
    }

    /// Zeroes the count of each state that is not its own successor, and returns the number of retained states.
    fn collect_updates(&mut self, transition: &Transition) -> Result<usize, LimitExceeded> {
        let remaining_capacity = self.max_entries.saturating_sub(self.state_counts.len());
        let mut retained_count = 0;
        for (&state, path_count) in self.state_counts.iter_mut().filter(|(_, path_count)| !path_count.is_zero()) {
            let mut is_retained = false;
            transition.for_each_successor(state, |successor, multiplicity| match successor {
                Some(successor) if !multiplicity.is_one() => {
                    self.pending_updates.push((successor, &*path_count * multiplicity))
                }
                Some(successor) if successor != state || is_retained => {
                    self.pending_updates.push((successor, path_count.clone()))
                }
                Some(_) => is_retained = true,
                None => self.path_count += &*path_count * multiplicity,
            });
            if is_retained {
                retained_count += 1;
            } else {
                *path_count = UBig::ZERO;
            }
            if self.pending_updates.len() > remaining_capacity {
                return Err(LimitExceeded::Memory);
            }
        }
        Ok(retained_count)
    }

    fn apply_updates(&mut self) -> Result<(), LimitExceeded> {
        let remaining_capacity = self.max_entries.saturating_sub(self.pending_updates.len());
        for (state, path_count) in self.pending_updates.drain(..) {
            match self.state_counts.entry(state) {
                Entry::Occupied(entry) => *entry.into_mut() += &path_count,
                Entry::Vacant(entry) => _ = entry.insert(path_count),
            }
            if self.state_counts.len() > remaining_capacity {
                return Err(LimitExceeded::Memory);
            }
        }
        Ok(())
    }

    fn advance_frontier(&mut self, vertex: usize) -> Transition {
        let graph = self.graph;
        let (current_slot, is_new_endpoint) = self.find_or_assign_slot(vertex, 1);
        self.frontier[usize::from(current_slot - 1)] = None;
        self.is_swept[vertex] = true;

        let (mut outgoing_edges, mut edge_pairs) = (Vec::new(), Vec::new());
        let mut new_adjacent_endpoints = State(0);
        for edge in &graph.edges[vertex] {
            if self.is_swept[edge.destination] {
                continue;
            }
            let (slot, is_new_endpoint) = self.find_or_assign_slot(edge.destination, current_slot);
            if is_new_endpoint {
                new_adjacent_endpoints = new_adjacent_endpoints.with_mate(slot, ENDPOINT);
            }
            for &(other_slot, ref multiplicity) in &outgoing_edges {
                edge_pairs.push((slot, other_slot, multiplicity * &edge.multiplicity));
            }
            outgoing_edges.push((slot, edge.multiplicity.clone()));
        }
        Transition { current_slot, is_new_endpoint, new_adjacent_endpoints, outgoing_edges, edge_pairs }
    }

    /// Returns the slot of `vertex`, and whether it is a newly assigned endpoint. A new vertex gets `preferred_slot` if
    /// that is free, so that extending a fragment along a corridor leaves the state unchanged.
    fn find_or_assign_slot(&mut self, vertex: usize, preferred_slot: Slot) -> (Slot, bool) {
        let mut slots = [preferred_slot].into_iter().chain(1..=SLOT_COUNT as Slot);
        let get_vertex = |slot: Slot| self.frontier[usize::from(slot - 1)];
        if let Some(slot) = slots.clone().find(|&slot| get_vertex(slot) == Some(vertex)) {
            return (slot, false);
        }
        let slot =
            slots.find(|&slot| get_vertex(slot).is_none()).expect("the frontier width is at most MAX_FRONTIER_WIDTH");
        self.frontier[usize::from(slot - 1)] = Some(vertex);
        (slot, self.graph.endpoints.contains(&vertex))
    }
}
