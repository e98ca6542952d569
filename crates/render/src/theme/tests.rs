use super::{Paint, Theme};

type Matrix = [[f32; 3]; 3];

/// Full colour vision, then protanopia, deuteranopia and tritanopia as Machado, Oliveira and
/// Fernandes model them in linear RGB.
const VISIONS: [Matrix; 4] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.052]],
    [[0.3673, 0.8606, -0.228], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
];

fn apply(matrix: Matrix, vector: [f32; 3]) -> [f32; 3] {
    matrix.map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum())
}

fn linear(theme: Theme, paint: Paint) -> [f32; 3] {
    let channels = theme.colour(paint).rgb().map(|byte| f32::from(byte) / 255.0);
    channels.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

fn oklab(rgb: [f32; 3]) -> [f32; 3] {
    let cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]];
    let axes = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]];
    apply(axes, apply(cones, rgb.map(|c| c.clamp(0.0, 1.0))).map(f32::cbrt))
}

#[test]
fn registers_can_be_told_apart_with_any_colour_vision() {
    for (theme, vision) in [Theme::Light, Theme::Dark].iter().flat_map(|&t| VISIONS.map(|v| (t, v)))
    {
        let seen = |index| oklab(apply(vision, linear(theme, Paint::Register(index))));
        for (a, b) in (0..8).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let squares = seen(a).into_iter().zip(seen(b)).map(|(x, y)| (x - y).powi(2));
            // A difference of 0.02 is just noticeable.
            assert!(squares.sum::<f32>().sqrt() > 0.06, "{theme:?}: r{a} and r{b}");
        }
    }
}

#[test]
fn text_has_the_contrast_that_wcag_asks_for() {
    use Paint::*;
    for theme in [Theme::Light, Theme::Dark] {
        let luminance =
            |paint| apply([[0.2126, 0.7152, 0.0722]; 3], linear(theme, paint))[0] + 0.05;
        let registers = (0..8).map(Register);
        let inks = registers.clone().chain([Ink, Muted, Accent, Hint, Cost, Good]);
        let written = inks.flat_map(|ink| [Paper, Shade, Highlight].map(|ground| (ink, ground)));
        for (ink, ground) in written.chain(registers.chain([Slot]).map(|bar| (OnColour, bar))) {
            let ratio = luminance(ink) / luminance(ground);
            assert!(ratio.max(1.0 / ratio) >= 4.5, "{theme:?}: {ink:?} on {ground:?}");
        }
    }
}
