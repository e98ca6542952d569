//! Reads the `data-trunk` tags of `index.html`, one to a line, and replaces them with plain ones.

use anyhow::{Context, Result};

#[derive(Debug, PartialEq)]
pub enum Asset<'a> {
    /// The package of the page itself.
    Page(String),
    /// The package of a wasm module that the page fetches by name.
    Helper(String),
    /// The script that starts the page.
    Script(&'a str),
    Style(&'a str),
    /// A file or folder that is served as it is.
    Copy(&'a str),
    /// The same, but the page's code fetches it later, and needs its own release's.
    CopyWithCode(&'a str),
}

/// Each line, and the asset that it names.
pub struct Template<'a>(Vec<(&'a str, Option<Asset<'a>>)>);

impl<'a> Template<'a> {
    pub fn parse(html: &'a str) -> Result<Self> {
        let parse = |line: &'a str| {
            let unknown = || format!("index.html: the builder does not know {}", line.trim());
            let asset = line.contains(" data-trunk ").then(|| asset(line).with_context(unknown));
            Ok((line, asset.transpose()?))
        };
        html.lines().map(parse).collect::<Result<_>>().map(Template)
    }

    pub fn assets(&self) -> impl Iterator<Item = &Asset<'a>> {
        self.0.iter().filter_map(|(_, asset)| asset.as_ref())
    }

    pub fn packages(&self) -> Vec<&str> {
        let packages = self.assets().filter_map(|asset| match asset {
            Asset::Page(package) | Asset::Helper(package) => Some(package.as_str()),
            _ => None,
        });
        packages.collect()
    }

    /// The finished page. `preloads` are in the folder `code`.
    pub fn fill(&self, styles: &str, code: &str, preloads: &[String]) -> String {
        let preload = |name: &String| match name.ends_with(".wasm") {
            true => {
                format!(r#"<link rel="preload" href="{code}/{name}" as="fetch" crossorigin />"#)
            }
            false => format!(r#"<link rel="modulepreload" href="{code}/{name}" />"#),
        };
        let mut stylesheet = Some(format!(r#"<link rel="stylesheet" href="{styles}" />"#));
        let mut lines = Vec::new();
        for (line, asset) in &self.0 {
            match asset {
                None => lines.push(line.to_string()),
                Some(Asset::Page(_)) => lines.extend(preloads.iter().map(preload)),
                Some(Asset::Style(_)) => lines.extend(stylesheet.take()),
                Some(Asset::Script(path)) => {
                    let name = path.rsplit('/').next().unwrap_or(path);
                    lines.push(format!(r#"<script type="module" src="{code}/{name}"></script>"#));
                }
                Some(Asset::Helper(_) | Asset::Copy(_) | Asset::CopyWithCode(_)) => {}
            }
        }
        lines.join("\n") + "\n"
    }
}

fn asset(tag: &str) -> Option<Asset<'_>> {
    let attribute = |name: &str| tag.split_once(&format!(" {name}=\""))?.1.split('"').next();
    Some(match (attribute("rel"), attribute("href")) {
        (None, None) => Asset::Script(attribute("src")?),
        (Some("rust"), None) => Asset::Page("regscope-web".into()),
        (Some("rust"), Some(folder)) => Asset::Helper(format!("regscope-{folder}")),
        (Some("css"), Some(path)) => Asset::Style(path),
        (Some("copy-file" | "copy-dir"), Some(path)) => match tag.contains(" data-with-code ") {
            true => Asset::CopyWithCode(path),
            false => Asset::Copy(path),
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trunks_tags_give_way_to_plain_ones() {
        let html = r#"<title>t</title>
            <link data-trunk rel="rust" />
            <link data-trunk rel="rust" href="exporter" data-type="worker" />
            <link data-trunk rel="css" href="a.css" />
            <link data-trunk rel="css" href="b.css" />
            <link data-trunk rel="copy-dir" href="../fonts" />
            <script data-trunk type="module" src="scripts/start.js"></script>"#;
        let template = Template::parse(html).unwrap();
        assert_eq!(template.packages(), ["regscope-web", "regscope-exporter"]);
        assert_eq!(
            template.fill("s.css", "c", &["p.js".into(), "p.wasm".into()]),
            r#"<title>t</title>
<link rel="modulepreload" href="c/p.js" />
<link rel="preload" href="c/p.wasm" as="fetch" crossorigin />
<link rel="stylesheet" href="s.css" />
<script type="module" src="c/start.js"></script>
"#
        );
    }

    #[test]
    fn a_tag_that_only_trunk_would_understand_is_an_error() {
        let error = Template::parse(r#"<link data-trunk rel="scss" href="a.scss" />"#).err();
        assert!(error.unwrap().to_string().contains("a.scss"));
    }
}
