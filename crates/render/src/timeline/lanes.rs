//! Packs intervals into as few lanes as will keep them apart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use regscope_core::{Arrange, IndexVec, Value};
use regscope_trace::Replay;

/// Up to this many values, each has a lane to itself, with its name on top.
const MOST_UNPACKED: usize = 16;
/// When some must be left out anyway, the shortest choose first and few lanes are used, so that
/// the registers stay in sight. Each tier is a length in rows, and the lanes up to and with it.
const TIERS: [(u32, usize); 3] = [(32, 14), (400, 20), (u32::MAX, SAMPLE_LANES)];
const SAMPLE_LANES: usize = 22;

#[derive(Clone, Debug)]
pub(super) struct ValueLanes {
    pub lane_of: IndexVec<Value, Option<usize>>,
    pub count: usize,
    pub is_packed: bool,
    /// How many values have no lane.
    pub left_out: usize,
}

impl ValueLanes {
    pub fn new(replay: &Replay, mut live: Vec<Value>, most_lanes: usize) -> Self {
        let values = replay.program().function.values();
        live.arrange_by_key(|&value| replay.ranges(value)[0].start);
        let empty = |is_packed| Self {
            lane_of: IndexVec::filled(values.len(), None),
            count: 0,
            is_packed,
            left_out: 0,
        };
        let mut lanes = empty(live.len() > MOST_UNPACKED);
        lanes.pack(replay, &live, most_lanes);
        if lanes.left_out > 0 {
            let rows = |value| replay.span(value).end.inst().0 - replay.span(value).start.inst().0;
            lanes = empty(true);
            for (longest, of_all) in TIERS {
                let tier: Vec<_> =
                    live.extract_if(.., |&mut value| rows(value) <= longest).collect();
                lanes.pack(replay, &tier, of_all * most_lanes.min(SAMPLE_LANES) / SAMPLE_LANES);
            }
        }
        lanes
    }

    /// Puts each value in the leftmost new lane that has been empty for a whole row.
    fn pack(&mut self, replay: &Replay, by_start: &[Value], most_lanes: usize) {
        let (mut taken, mut free) = (BinaryHeap::new(), BinaryHeap::new());
        for &value in by_start {
            let span = replay.span(value);
            while let Some(&Reverse((end, lane))) = taken.peek()
                && end < span.start.inst()
                && self.is_packed
            {
                taken.pop();
                free.push(Reverse(lane));
            }
            if free.is_empty() && self.count < most_lanes {
                free.push(Reverse(self.count));
                self.count += 1;
            }
            self.lane_of[value] = free.pop().map(|Reverse(lane)| lane);
            match self.lane_of[value] {
                Some(lane) => taken.push(Reverse((span.end.inst(), lane))),
                None => self.left_out += 1,
            }
        }
    }
}
