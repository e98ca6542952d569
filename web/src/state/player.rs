//! The current step, and the ways of moving it.

use std::time::Duration;

use leptos::prelude::*;
use regscope_trace::{LandmarkKind, Phase, Replay, State};

use super::Session;

/// In steps a second.
const SPEEDS: [usize; 5] = [1, 2, 4, 16, 128];
/// Faster play takes several steps at a time.
const MOST_FRAMES_A_SECOND: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Back,
    Forward,
}

/// What the transport and its keys ask of the allocator's steps, or of a view's own.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    First,
    Back,
    Toggle,
    Forward,
    Last,
}

#[derive(Clone, Copy)]
pub struct Player {
    session: Session,
    step: RwSignal<usize>,
    pub playing: RwSignal<bool>,
    pub speed: RwSignal<usize>,
    /// In practice, the last step that may be seen, and whether the next is being asked for.
    pub limit: RwSignal<Option<(usize, bool)>>,
}

impl Player {
    pub fn new(session: Session) -> Player {
        let (step, playing) = (RwSignal::new(0), RwSignal::new(false));
        let (speed, limit) = (RwSignal::new(SPEEDS[0]), RwSignal::new(None));
        let player = Player { session, step, playing, speed, limit };
        Effect::new(move |_| {
            let speed = player.playing.get().then(|| player.speed.get())?;
            let frames = speed.min(MOST_FRAMES_A_SECOND);
            let period = Duration::from_secs(1) / frames as u32;
            let timer =
                set_interval_with_handle(move || player.advance(speed / frames), period).ok()?;
            on_cleanup(move || timer.clear());
            Some(())
        });
        player
    }

    /// Gives the current state to `read`, if there is a trace.
    pub fn with_state<T>(self, read: impl FnOnce(State) -> T) -> Option<T> {
        let step = self.step.get();
        let is_asking = self.limit.get() == Some((step, true));
        Some(read(State { is_asking, ..self.session.replay()?.at(step) }))
    }

    /// The last step that may be seen, if any is withheld.
    pub fn horizon(self) -> Option<usize> {
        (self.limit.get().is_some() || self.session.conceals()).then(|| self.steps())
    }

    pub fn step(self) -> usize {
        self.step.get()
    }

    pub fn steps(self) -> usize {
        if let Some((limit, _)) = self.limit.get() {
            return limit;
        }
        let last = if self.session.conceals() { last_step_of_analysis } else { Replay::steps };
        self.session.replay().map_or(0, |replay| last(&replay))
    }

    /// Stops playing, too.
    pub fn go_to(self, step: usize) {
        self.playing.set(false);
        self.step.set(step.min(self.steps()));
    }

    pub fn command(self, command: Command) {
        match command {
            Command::First => self.go_to(0),
            Command::Back => self.go_to(self.step().saturating_sub(1)),
            Command::Toggle => self.toggle(),
            Command::Forward => self.go_to(self.step() + 1),
            Command::Last => self.go_to(usize::MAX),
        }
    }

    pub fn can(self, command: Command) -> bool {
        match command {
            Command::First | Command::Back => self.step() > 0,
            Command::Toggle => self.steps() > 0,
            Command::Forward | Command::Last => self.step() < self.steps(),
        }
    }

    /// Goes to where the intervals are built and no register is given out yet.
    pub fn go_to_intervals(self) {
        self.go_to(self.session.replay().map_or(0, |replay| last_step_of_analysis(&replay)));
    }

    /// Playing from the end starts over.
    fn toggle(self) {
        if self.playing.get() {
            return self.playing.set(false);
        }
        if self.step() == self.steps() {
            self.go_to_intervals();
            self.playing.set(self.step() < self.steps());
        } else {
            self.playing.set(true);
            self.advance(1);
        }
    }

    pub fn next_speed(self) {
        let faster = SPEEDS.into_iter().find(|&speed| speed > self.speed.get());
        self.speed.set(faster.unwrap_or(SPEEDS[0]));
    }

    pub fn go_to_landmark(self, kind: LandmarkKind, direction: Direction) {
        let Some(replay) = self.session.replay() else { return };
        let of_kind = replay.landmarks().iter().filter(|landmark| landmark.kind == kind);
        self.go_to_nearest(&of_kind.map(|landmark| landmark.step).collect::<Vec<_>>(), direction);
    }

    pub fn go_to_phase(self, direction: Direction) {
        let Some(replay) = self.session.replay() else { return };
        let starts = replay.phases().iter().map(|(_, steps)| *steps.start());
        self.go_to_nearest(&starts.collect::<Vec<_>>(), direction);
    }

    /// After the last of the sorted `steps` comes the first again.
    fn go_to_nearest(self, steps: &[usize], direction: Direction) {
        let now = self.step();
        let nearest = match direction {
            Direction::Back => steps.iter().rfind(|&&step| step < now).or(steps.last()),
            Direction::Forward => steps.iter().find(|&&step| step > now).or(steps.first()),
        };
        if let Some(&step) = nearest {
            self.go_to(step);
        }
    }

    fn advance(self, steps: usize) {
        untrack(|| match self.step() + steps {
            next if next < self.steps() => self.step.set(next),
            end => self.go_to(end),
        });
    }
}

fn last_step_of_analysis(replay: &Replay) -> usize {
    let allocation = replay.phases().iter().find(|(phase, _)| *phase == Phase::Allocate);
    allocation.map_or(replay.steps(), |(_, steps)| steps.start() - 1)
}
