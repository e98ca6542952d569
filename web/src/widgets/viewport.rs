//! What part of a scrolling element is in view, so that views draw only that.

use std::ops::Range;

use leptos::html;
use leptos::prelude::*;
use regscope_render::Rect;
use wasm_bindgen::prelude::*;
use web_sys::{Element, ResizeObserver};

/// Rows are drawn in batches, so that most scrolling draws nothing new.
const BATCH: usize = 4;
const TILE: f32 = 256.0;

#[derive(Clone, Copy)]
pub struct Viewport {
    element: StoredValue<Option<Element>, LocalStorage>,
    measured: RwSignal<Rect>,
    /// In the coordinates of the content.
    pub area: Signal<Rect>,
}

impl Viewport {
    /// Watches an element, once it is on the page.
    pub fn of(element: NodeRef<html::Div>) -> Viewport {
        Viewport::new(Box::new(move || element.get().map(Into::into)))
    }

    pub fn new(find: Box<dyn Fn() -> Option<Element>>) -> Viewport {
        let measured = RwSignal::default();
        let viewport =
            Viewport { element: StoredValue::new_local(None), measured, area: measured.into() };
        Effect::new(move |_| {
            let element = find()?;
            viewport.element.set_value(Some(element.clone()));
            viewport.measure();
            Some(Watch::new(element, move || viewport.measure()))
        });
        viewport
    }

    fn measure(self) {
        let Some(element) = self.element.try_get_value().flatten() else { return };
        let (x, y) = (element.scroll_left(), element.scroll_top());
        let (width, height) = (element.client_width(), element.client_height());
        let area = Rect::new(x as f32, y as f32, width as f32, height as f32);
        self.measured.set(area);
    }

    /// Unlike the area, it does not change with scrolling.
    pub fn width(self) -> Memo<f32> {
        Memo::new(move |_| self.measured.get().width)
    }

    /// The rows of `row_height` that are in view or nearly so. It may run past the last row.
    pub fn rows(self, row_height: f32) -> Range<usize> {
        let area = self.area.get();
        let batch_at = |y: f32| (y / row_height) as usize / BATCH;
        batch_at(area.y).saturating_sub(1) * BATCH..(batch_at(area.bottom()) + 2) * BATCH
    }

    /// What is in view or nearly so. It changes only now and then while scrolling.
    pub fn surroundings(self) -> Rect {
        let area = self.area.get();
        let snap = |at: f32| (at / TILE).floor() * TILE;
        Rect::new(snap(area.x), snap(area.y), area.width + TILE, area.height + TILE)
            .grown(TILE / 2.0)
    }

    /// Keeps `target` in view as it changes. In between, the student may scroll anywhere.
    ///
    /// The viewport that this gives has its new area before the element has scrolled there, so
    /// that a jump is drawn only once.
    pub fn following(self, target: Box<dyn Fn() -> Option<Rect> + Send + Sync>) -> Viewport {
        let is_laid_out = Memo::new(move |_| self.measured.get().height > 0.0);
        let aim = Memo::new(move |old: Option<&(usize, _)>| {
            (old.map_or(1, |old| old.0 + 1), target().filter(|_| is_laid_out.get()))
        });
        let reached = RwSignal::new(0);
        Effect::new(move |_| {
            let (count, target) = aim.get();
            let target = target?;
            // The content must have its new size first.
            request_animation_frame(move || {
                self.reveal(target);
                reached.try_set(count);
            });
            Some(())
        });
        let area = Memo::new(move |_| match aim.get() {
            (count, Some(target)) if count != reached.get() => showing(self.measured.get(), target),
            _ => self.measured.get(),
        });
        Viewport { area: area.into(), ..self }
    }

    pub fn reveal(self, target: Rect) {
        let Some(element) = self.element.try_get_value().flatten() else { return };
        self.measure();
        let area = showing(self.measured.get_untracked(), target);
        element.scroll_to_with_x_and_y(area.x.into(), area.y.into());
        self.measure();
    }
}

/// The area, moved along each axis on which it does not hold all of `target` already.
fn showing(area: Rect, target: Rect) -> Rect {
    // Within `near` of the view it is only nudged in. From further away it is centred.
    let start = |from: f32, room: f32, at: f32, size: f32, near: f32| {
        let nudged = from.max(at + size - room).min(at);
        let centred = at - (room - size).max(0.0) / 2.0;
        if (nudged - from).abs() <= near { nudged } else { centred }.max(0.0)
    };
    Rect {
        x: start(area.x, area.width, target.x, target.width, area.width / 2.0),
        y: start(area.y, area.height, target.y, target.height, 0.0),
        ..area
    }
}

/// Calls back whenever an element scrolls or changes size, until it is dropped.
struct Watch {
    element: Element,
    observer: ResizeObserver,
    callback: Closure<dyn Fn()>,
}

impl Watch {
    fn new(element: Element, callback: impl Fn() + 'static) -> Watch {
        let callback = Closure::<dyn Fn()>::new(callback);
        let function = callback.as_ref().unchecked_ref();
        let observer = ResizeObserver::new(function).unwrap_throw();
        observer.observe(&element);
        element.add_event_listener_with_callback("scroll", function).unwrap_throw();
        Watch { element, observer, callback }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.observer.disconnect();
        let function = self.callback.as_ref().unchecked_ref();
        self.element.remove_event_listener_with_callback("scroll", function).unwrap_throw();
    }
}

pub fn px(length: f32) -> String {
    format!("{}px", length.round() as i32)
}
