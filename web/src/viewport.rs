//! What part of a scrolling element is in view, so that views draw only that.

use std::ops::Range;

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
    /// In the coordinates of the content.
    pub area: RwSignal<Rect>,
}

impl Viewport {
    /// Watches the element that `find` gives, once it is on the page.
    pub fn new(find: impl Fn() -> Option<Element> + 'static) -> Viewport {
        let viewport =
            Viewport { element: StoredValue::new_local(None), area: RwSignal::default() };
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
        if self.area.get_untracked() != area {
            self.area.set(area);
        }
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
    pub fn follow(self, target: impl Fn() -> Option<Rect> + 'static) {
        let is_laid_out = Memo::new(move |_| self.area.get().height > 0.0);
        Effect::new(move |_| {
            let target = target().filter(|_| is_laid_out.get())?;
            // The content must have its new size first.
            request_animation_frame(move || self.reveal(target));
            Some(())
        });
    }

    /// Scrolls `target` into view, along each axis on which it is not wholly in view already.
    pub fn reveal(self, target: Rect) {
        let Some(element) = self.element.try_get_value().flatten() else { return };
        let area = self.area.get_untracked();
        // Within `near` of the view it is only nudged in. From further away it is centred.
        let start = |from: f32, room: f32, at: f32, size: f32, near: f32| {
            let nudged = from.max(at + size - room).min(at);
            if (nudged - from).abs() <= near { nudged } else { at - (room - size).max(0.0) / 2.0 }
        };
        element.scroll_to_with_x_and_y(
            start(area.x, area.width, target.x, target.width, area.width / 2.0).into(),
            start(area.y, area.height, target.y, target.height, 0.0).into(),
        );
        self.measure();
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
