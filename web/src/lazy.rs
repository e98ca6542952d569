//! Code that the first picture does not need, and that is fetched when it is first called.
//!
//! With the feature `split`, `web/builder` moves whatever only such functions reach into a wasm
//! file for each part. Anything that is also called in the ordinary way stays in the first load.

use std::pin::Pin;

pub const UNFETCHED: &str =
    "a part of the page could not be fetched. Check the connection, and try again or reload";

/// The fetch failed. The next call tries again.
#[derive(Clone, Copy)]
pub struct Unfetched;

#[cfg(feature = "split")]
impl From<wasm_split_helpers::SplitLoaderError> for Unfetched {
    fn from(_: wasm_split_helpers::SplitLoaderError) -> Unfetched {
        Unfetched
    }
}

/// A part cannot hold an `async fn`, but can hold a function that gives this.
pub type Later<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// Puts a function in the named part. It becomes `async`, and gives a `Result<_, Unfetched>`.
macro_rules! in_part {
    ($part:ident, fn $name:ident $(<$life:lifetime>)? ($($arg:ident: $type:ty),* $(,)?) -> $out:ty $body:block) => {
        #[cfg(feature = "split")]
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn $name $(<$life>)? ($($arg: $type),*) -> Result<$out, $crate::lazy::Unfetched> {
            Ok($body)
        }

        #[cfg(not(feature = "split"))]
        async fn $name $(<$life>)? ($($arg: $type),*) -> Result<$out, $crate::lazy::Unfetched> {
            Ok($body)
        }
    };
}
pub(crate) use in_part;
