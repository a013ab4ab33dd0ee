//! Bounds the time and the stack that a page's schema can use.
//!
//! The validator has no way to be interrupted, but it reads the value often. Each read calls [`spend`], which unwinds
//! to [`within`] once the time or the stack is used up.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use super::Fault;

/// Ordinary input takes fewer steps than this, so it never meets the deadline, however busy the machine is.
const STEPS_PER_CLOCK_READ: usize = 4096;
const BASE_TIME: Duration = Duration::from_millis(100);
const BRIEF_TIME: Duration = Duration::from_millis(1);
const TIME_PER_BYTE: Duration = Duration::from_nanos(100);
/// Unoptimised code is slower, and its frames are larger.
const SLOWNESS: u32 = if cfg!(debug_assertions) { 20 } else { 1 };
const STACK_BYTES: usize = if cfg!(debug_assertions) { 1 << 20 } else { 512 << 10 };
const LARGE_STACK_BYTES: usize = 32 * STACK_BYTES;
const MAX_ERRORS: usize = 10_000;

#[derive(Clone, Copy)]
struct Limits {
    deadline: Instant,
    stack_base: usize,
}

thread_local! {
    static LIMITS: Cell<Option<Limits>> = const { Cell::new(None) };
    static STEPS: Cell<usize> = const { Cell::new(0) };
    static ERRORS: Cell<usize> = const { Cell::new(0) };
}

/// Runs `work` with a time limit that grows with the data's size. A nested call shares the outer limits.
pub fn within<T>(bytes: usize, work: impl FnOnce() -> T) -> Result<T, Fault> {
    within_time(BASE_TIME + TIME_PER_BYTE * bytes as u32, work)
}

/// Runs `work` for no longer than the service's own thread can spare. None if that was not enough.
pub fn briefly<T>(work: impl FnOnce() -> T) -> Option<T> {
    let started = Instant::now();
    // The work may have caught its own interruption, and so have returned less than it would have.
    within_time(BRIEF_TIME, work).ok().filter(|_| started.elapsed() <= BRIEF_TIME * SLOWNESS)
}

fn within_time<T>(time: Duration, work: impl FnOnce() -> T) -> Result<T, Fault> {
    let outer = LIMITS.get();
    if outer.is_none() {
        LIMITS.set(Some(Limits { deadline: Instant::now() + time * SLOWNESS, stack_base: stack_position() }));
        STEPS.set(0);
    }
    ERRORS.set(0);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    LIMITS.set(outer);
    outcome.map_err(|cause| match cause.downcast::<Fault>() {
        Ok(fault) => *fault,
        Err(_) => Fault::Invalid("the validator failed on it".into()),
    })
}

/// As [`within`], on a thread with a large stack, for recursion that never calls [`spend`].
pub fn within_large_stack<T: Send>(bytes: usize, work: impl FnOnce() -> T + Send) -> Result<T, Fault> {
    let outcome = std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(LARGE_STACK_BYTES).spawn_scoped(scope, || within(bytes, work));
        thread.ok()?.join().ok()
    });
    spend_much();
    outcome.unwrap_or_else(|| Err(Fault::TooCostly("there is no memory to spare for it".into())))
}

pub fn spend(steps: usize) {
    let Some(limits) = LIMITS.get() else { return };
    if limits.stack_base.abs_diff(stack_position()) > STACK_BYTES {
        give_up("it recurses too deeply");
    }
    STEPS.set(STEPS.get().saturating_add(steps));
    if STEPS.get() >= STEPS_PER_CLOCK_READ {
        if Instant::now() > limits.deadline {
            give_up("it takes too long");
        }
        STEPS.set(0);
    }
}

/// Checks the deadline at once. Call it after work whose length is unknown.
pub fn spend_much() {
    spend(STEPS_PER_CLOCK_READ);
}

/// Counts a validation error. Their number is limited, as each takes memory.
pub fn spend_on_error() {
    if ERRORS.replace(ERRORS.get() + 1) > MAX_ERRORS {
        give_up("it finds too many errors");
    }
    spend(16);
}

/// Unwinds to the enclosing [`within`], which must exist. Unlike a panic, it prints nothing.
pub fn give_up(reason: &str) -> ! {
    resume_unwind(Box::new(Fault::TooCostly(reason.into())))
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
