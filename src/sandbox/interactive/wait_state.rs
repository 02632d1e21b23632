//! Distinguishes waiting for the peer, idling and deadlock in an interactive run.

use std::time::Duration;

use super::transcript::Side;
use crate::executor::Activity;
use crate::usage_tracker::POLL_INTERVAL;

/// Two programs that are both blocked on their pipes for this duration are deadlocked.
const DEADLOCK_TIMEOUT: Duration = Duration::from_millis(200);

pub struct WaitState {
    sides: [SideState; 2],
    pub first_to_exit: Option<Side>,
    pub is_deadlocked: bool,
}

#[derive(Default)]
struct SideState {
    /// `None` after the program has exited.
    activity: Option<Activity>,
    poll_count: u64,
    /// The transcript's size at the last poll.
    byte_count: u64,
    idle_time: Duration,
    idle_limit: Duration,
    /// How long both sides have been continuously blocked.
    blocked_time: Duration,
}

impl WaitState {
    pub fn new(idle_limits: [Duration; 2]) -> Self {
        let create_state =
            |idle_limit| SideState { activity: Some(Activity::Busy), idle_limit, ..SideState::default() };
        Self { sides: idle_limits.map(create_state), first_to_exit: None, is_deadlocked: false }
    }

    /// Records one poll of `side`. Returns whether to kill that side for idling.
    pub fn record_poll(&mut self, side: Side, activity: Activity, byte_count: u64) -> bool {
        use Activity::*;

        let peer_activity = self.sides[side.peer() as usize].activity;
        let state = &mut self.sides[side as usize];
        let has_no_traffic = byte_count == std::mem::replace(&mut state.byte_count, byte_count);
        state.activity = Some(activity);
        state.poll_count += 1;

        let are_both_blocked = has_no_traffic && (activity, peer_activity) == (Blocked, Some(Blocked));
        state.blocked_time = if are_both_blocked { state.blocked_time + POLL_INTERVAL } else { Duration::ZERO };
        let is_idle = match (activity, peer_activity) {
            (Busy, _) => false,
            (Sleeping, _) | (_, None) => true,
            (Blocked, _) | (Waiting, Some(Busy | Sleeping)) => false,
            (Waiting, Some(Blocked)) => has_no_traffic,
            // If both states are unknown, the idle time is attributed to the solution.
            (Waiting, Some(Waiting)) => has_no_traffic && side == Side::Solution,
        };
        if is_idle {
            state.idle_time += POLL_INTERVAL;
        }

        // Both sides must report the deadlock, because the peer's last poll may be stale.
        let should_kill = state.idle_time > state.idle_limit
            || side == Side::Solution && self.sides.iter().all(|side| side.blocked_time >= DEADLOCK_TIMEOUT);
        if should_kill && side == Side::Solution && activity != Sleeping && peer_activity.is_some() {
            self.is_deadlocked = true;
        }
        should_kill
    }

    pub fn mark_exited(&mut self, side: Side) {
        self.sides[side as usize].activity = None;
        self.first_to_exit.get_or_insert(side);
    }

    pub fn has_exited(&self, side: Side) -> bool {
        self.sides[side as usize].activity.is_none()
    }

    pub fn may_be_reading(&self, side: Side) -> bool {
        matches!(self.sides[side as usize].activity, Some(Activity::Blocked | Activity::Waiting))
    }

    pub fn get_poll_count(&self, side: Side) -> u64 {
        self.sides[side as usize].poll_count
    }
}
