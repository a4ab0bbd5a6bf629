//! An automaton as a picture for people: what to show, where to put it, and the SVG.

pub(crate) mod diagram;
mod geometry;
mod labels;
mod layout;
pub(crate) mod probabilistic;
mod svg;
pub(crate) mod weighted;

use self::diagram::Diagram;
use crate::Automaton;

/// How pictures look, in light and dark. Every rule is scoped to the class `autex`.
pub const STYLE: &str = include_str!("picture.css");

/// A picture for a page that has the [`STYLE`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inline {
    /// The `svg` element.
    pub svg: String,
    /// Its width and height.
    pub size: [f64; 2],
    /// Whether arrows and labels may overlap.
    pub is_crowded: bool,
    /// How to read it, and what it leaves out.
    pub notes: Vec<String>,
}

/// Draws `automaton` for a page.
pub fn inline(automaton: &Automaton) -> Inline {
    let diagram = Diagram::of(automaton);
    let drawing = svg::Drawing::of(&diagram);
    let (size, is_crowded) = ([drawing.size.x, drawing.size.y], drawing.is_crowded);
    Inline { svg: drawing.element(), size, is_crowded, notes: diagram.notes }
}

impl Automaton {
    /// A picture for people, with merged labels such as `a-z`, no rejecting sink, and a panel for
    /// each procedure. A footnote in it says what was left out. It cannot be read back.
    ///
    /// ```
    /// use autex_automata::{Automaton, Dfa, Machine};
    ///
    /// let letters = "abcdef".parse()?;
    /// let ends_in_f = Dfa::explore(6, false, |_, symbol| symbol.0 == 5, |&is_f| is_f);
    /// let svg = Automaton::new(letters, Machine::Dfa(ends_in_f))?.to_svg();
    /// assert!(svg.starts_with("<svg") && svg.contains(">a-e<"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_svg(&self) -> String {
        let diagram = Diagram::of(self);
        svg::Drawing::of(&diagram).standalone(&diagram.notes)
    }
}
