//! PNG, drawn from the SVG. The system's fonts supply the scripts that the bundled ones lack.

use super::{check_pixels, svg::FACES};
use crate::Error;
use regscope_render::{Scene, Theme};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, FaceInfo, Style, Weight};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};
use std::sync::LazyLock;

static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(fonts));

fn fonts() -> Database {
    let mut fonts = Database::new();
    for face in FACES {
        fonts.load_font_data(wuff::decompress_woff2(face.woff2).expect("a bundled font is whole"));
    }
    fonts.load_system_fonts();
    fonts.set_sans_serif_family("Inter Variable");
    // The first face with a missing letter supplies it, so only plain ones may.
    let is_fancy = |face: &&FaceInfo| face.style != Style::Normal || face.weight != Weight::NORMAL;
    let fancy: Vec<_> =
        fonts.faces().skip(FACES.len()).filter(is_fancy).map(|face| face.id).collect();
    fancy.into_iter().for_each(|id| fonts.remove_face(id));
    fonts
}

pub(super) fn write(scene: &Scene, theme: Theme, scale: f32) -> Result<Vec<u8>, Error> {
    let [width, height] =
        [scene.frame.width, scene.frame.height].map(|side| (side * scale).round().max(1.0));
    check_pixels(width, height)?;
    let resolvers = Resolvers { font: &*FONTS, ..Resolvers::default() };
    let tree =
        Tree::from_str(&regscope_render::svg::write(scene, theme), &Options::default(), &resolvers)
            .map_err(|error| Error::TooLarge(error.to_string()))?;
    let mut pixels = Pixmap::new(width as u32, height as u32).expect("the size was checked");
    let fit = Transform::from_scale(width / scene.frame.width, height / scene.frame.height);
    resvg::render(&tree, fit, &mut pixels.as_mut());
    Ok(pixels.encode_png().expect("writing to memory cannot fail"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use regscope_render::{Font, Rect};

    #[test]
    fn each_face_draws_its_own_letters_and_marks_one_that_it_lacks() {
        let drawn = |text: &str, font: Font| {
            let mut scene = Scene::new(Rect::new(0.0, 0.0, 40.0, 20.0));
            scene.text((2.0, 10.0), text, font);
            write(&scene, Theme::Light, 1.0).unwrap()
        };
        let (sans, mono) = (Font::sans(14.0), Font::mono(14.0));
        let mut pictures =
            Vec::from([sans, sans.bold(), mono, mono.bold()].map(|it| drawn("ab", it)));
        pictures.extend([drawn("", mono), drawn("\u{10fffd}", mono)]);
        pictures.sort();
        pictures.dedup();
        assert_eq!(pictures.len(), 6);
    }
}
