//! SVG that needs no other file: it carries the fonts that it uses.

use base64::prelude::{BASE64_STANDARD, Engine};
use regscope_render::scene::Shape;
use regscope_render::{Font, Scene, Theme};

pub(super) struct Face {
    family: &'static str,
    weight: &'static str,
    pub woff2: &'static [u8],
}

pub(super) const FACES: [Face; 3] = [
    Face {
        family: "Inter",
        weight: "400 700",
        woff2: include_bytes!("../../../../public/fonts/inter.woff2"),
    },
    Face {
        family: "JetBrains Mono",
        weight: "400",
        woff2: include_bytes!("../../../../public/fonts/jetbrains-mono-regular.woff2"),
    },
    Face {
        family: "JetBrains Mono",
        weight: "700",
        woff2: include_bytes!("../../../../public/fonts/jetbrains-mono-bold.woff2"),
    },
];

pub(super) fn write(scene: &Scene, theme: Theme) -> String {
    let mut is_used = [false; FACES.len()];
    for item in &scene.items {
        if let Shape::Text { font: Font { mono, bold, .. }, .. } = item.shape {
            is_used[if mono { 1 + usize::from(bold) } else { 0 }] = true;
        }
    }
    let rule = |Face { family, weight, woff2 }: &Face| {
        let data = BASE64_STANDARD.encode(woff2);
        format!(
            "@font-face{{font-family:'{family}';font-weight:{weight};src:url(data:font/woff2;base64,{data})}}"
        )
    };
    let rules: String = FACES.iter().zip(is_used).filter(|it| it.1).map(|it| rule(it.0)).collect();
    let svg = regscope_render::svg::write(scene, theme);
    let body = svg.strip_suffix("</svg>").expect("the root element closes last");
    format!("{body}<style>{rules}</style></svg>\n")
}
