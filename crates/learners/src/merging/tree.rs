//! A tree of prefixes, whose nodes are folded into the states of an automaton.

use autex_automata::{State, Symbol};

/// What is known of the words that take one edge.
pub trait Tally: Copy + Default {
    /// Takes in the words of `other`.
    fn add(&mut self, other: Self);

    /// How many words it stands for.
    fn words(self) -> u32;
}

/// A plain count.
impl Tally for u32 {
    fn add(&mut self, other: Self) {
        *self = self.saturating_add(other);
    }

    fn words(self) -> u32 {
        self
    }
}

/// An edge of a [`PrefixTree`], and the place to which it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(u32);

/// The end of a list of edges, or a missing edge. No edge has this number, which is the root's.
const NONE: u32 = 0;
/// Marks a link as the number of a red state.
const RED: u32 = 1 << 31;

#[derive(Clone, Copy)]
struct Edge<T> {
    symbol: Symbol,
    /// The next edge from the same place, unless that place is red.
    sibling: u32,
    /// The first edge from its target, or [`RED`] and the state that its target is.
    link: u32,
    tally: T,
}

/// Words that share their prefixes, with a [`Tally`] on each edge. Its red states form an automaton,
/// from which the rest of the tree hangs. At first only the root is red.
///
/// Red states have tables, and other places lists, so memory does not grow with the alphabet.
pub struct PrefixTree<T> {
    symbols: usize,
    edges: Vec<Edge<T>>,
    /// For each red state, its edge for each symbol and for the end.
    rows: Vec<u32>,
    /// For each red state, an edge that leads there.
    entries: Vec<u32>,
    /// The edges as they were before the last fold changed them.
    changed_edges: Vec<(u32, Edge<T>)>,
    /// The cells of `rows` that the last fold has filled.
    filled_cells: Vec<usize>,
    /// The folds that are to come: an edge, and the first of a list that goes below it.
    queue: Vec<(u32, u32)>,
}

impl<T: Tally> PrefixTree<T> {
    /// The most edges. Those of further words are left out.
    pub const MAX_EDGES: usize = RED as usize;

    /// The tree of no word, over an alphabet of `symbols`.
    pub fn new(symbols: usize) -> Self {
        let root = Edge { symbol: Symbol(0), sibling: NONE, link: RED, tally: T::default() };
        Self {
            symbols,
            edges: vec![root],
            rows: vec![NONE; symbols + 1],
            entries: vec![0],
            changed_edges: Vec::new(),
            filled_cells: Vec::new(),
            queue: Vec::new(),
        }
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// One more symbol, with which a word may end. Its edges lead to no state.
    pub fn end(&self) -> Symbol {
        Symbol::new(self.symbols)
    }

    /// Adds `word`, and to the edge at each position its `tally`. It panics on a symbol beyond
    /// [`end`](Self::end).
    pub fn add(
        &mut self,
        word: impl IntoIterator<Item = Symbol>,
        mut tally: impl FnMut(usize) -> T,
    ) {
        let mut at = 0;
        for (position, symbol) in word.into_iter().enumerate() {
            assert!(symbol <= self.end(), "the symbol is outside the alphabet");
            let mut next = self.find(at, symbol);
            if next == NONE {
                if self.edges.len() == Self::MAX_EDGES {
                    return;
                }
                next = self.edges.len() as u32;
                self.edges.push(Edge { symbol, sibling: NONE, link: NONE, tally: T::default() });
                self.attach(at, next);
            }
            self.edges[next as usize].tally.add(tally(position));
            at = next;
        }
    }

    /// The number of red states.
    pub fn states(&self) -> usize {
        self.entries.len()
    }

    /// The place of a red `state`.
    pub fn red(&self, state: State) -> Node {
        Node(self.entries[state.index()])
    }

    /// The red state at `node`, if it is one.
    #[inline]
    pub fn state(&self, node: Node) -> Option<State> {
        let link = self.edges[node.0 as usize].link;
        (link >= RED).then(|| State(link - RED))
    }

    /// The tally of the edge that leads to `node`.
    #[inline]
    pub fn tally(&self, node: Node) -> &T {
        &self.edges[node.0 as usize].tally
    }

    /// Where `symbol` leads from `node`, and the tally on the way.
    #[inline]
    pub fn edge(&self, node: Node, symbol: Symbol) -> Option<(Node, &T)> {
        let edge = self.find(node.0, symbol);
        (edge != NONE).then(|| (Node(edge), self.tally(Node(edge))))
    }

    /// The edges from `node`, in no order.
    pub fn edges(&self, node: Node) -> impl Iterator<Item = (Symbol, Node, &T)> {
        let (row, first) = match self.state(node) {
            Some(state) => (&self.rows[self.cell(state, Symbol(0))..][..=self.symbols], NONE),
            None => (&[][..], self.edges[node.0 as usize].link),
        };
        let next = |&edge: &u32| (edge != NONE).then(|| self.edges[edge as usize].sibling);
        let all = row.iter().copied().chain(std::iter::successors(Some(first), next));
        all.filter(|&edge| edge != NONE).map(|edge| {
            let Edge { symbol, tally, .. } = &self.edges[edge as usize];
            (*symbol, Node(edge), tally)
        })
    }

    /// The red state to which `symbol` leads from `state`, if it does, and the tally on the way.
    pub fn transition(&self, state: State, symbol: Symbol) -> Option<(State, &T)> {
        let (target, tally) = self.edge(self.red(state), symbol)?;
        Some((self.state(target)?, tally))
    }

    /// Folds `blue` into `red` and takes that back. `meet` sees the tallies of each two edges that
    /// become one, the nearest first, and ends the trial by giving `false`. Says whether it did not.
    #[inline]
    pub fn trial(&mut self, red: State, blue: Node, meet: impl FnMut(T, T) -> bool) -> bool {
        let is_complete = self.fold(red, blue, meet);
        for &(edge, earlier) in self.changed_edges.iter().rev() {
            self.edges[edge as usize] = earlier;
        }
        for &cell in &self.filled_cells {
            self.rows[cell] = NONE;
        }
        is_complete
    }

    /// Folds `blue` into `red` for good, and returns the nodes that have turned blue by that.
    pub(super) fn merge(&mut self, red: State, blue: Node) -> Vec<Node> {
        self.fold(red, blue, |_, _| true);
        let edges = self.filled_cells.iter().map(|&cell| self.rows[cell]);
        edges.filter(|&edge| self.edges[edge as usize].symbol != self.end()).map(Node).collect()
    }

    /// Makes `blue` a red state, and returns the nodes that have turned blue by that.
    pub(super) fn promote(&mut self, blue: Node) -> Vec<Node> {
        let state = State::new(self.states());
        self.entries.push(blue.0);
        self.rows.resize(self.rows.len() + self.symbols + 1, NONE);
        self.merge(state, blue)
    }

    #[inline]
    fn fold(&mut self, red: State, blue: Node, mut meet: impl FnMut(T, T) -> bool) -> bool {
        self.changed_edges.clear();
        self.filled_cells.clear();
        self.queue.clear();
        self.remember(blue.0);
        let first = std::mem::replace(&mut self.edges[blue.0 as usize].link, RED + red.0);
        self.queue.push((blue.0, first));

        let mut done = 0;
        while let Some(&(place, mut edge)) = self.queue.get(done) {
            done += 1;
            while edge != NONE {
                let Edge { symbol, sibling, link, tally } = self.edges[edge as usize];
                let twin = self.find(place, symbol);
                if twin == NONE {
                    match self.state(Node(place)) {
                        Some(state) => self.filled_cells.push(self.cell(state, symbol)),
                        None => [place, edge].into_iter().for_each(|edge| self.remember(edge)),
                    }
                    self.attach(place, edge);
                } else {
                    if !meet(self.edges[twin as usize].tally, tally) {
                        return false;
                    }
                    self.remember(twin);
                    self.edges[twin as usize].tally.add(tally);
                    if link != NONE {
                        self.queue.push((twin, link));
                    }
                }
                edge = sibling;
            }
        }
        true
    }

    #[inline]
    fn remember(&mut self, edge: u32) {
        self.changed_edges.push((edge, self.edges[edge as usize]));
    }

    #[inline]
    fn cell(&self, state: State, symbol: Symbol) -> usize {
        state.index() * (self.symbols + 1) + symbol.index()
    }

    /// The edge for `symbol` from the target of the edge `place`.
    #[inline]
    fn find(&self, place: u32, symbol: Symbol) -> u32 {
        let mut edge = self.edges[place as usize].link;
        if edge >= RED {
            return self.rows[self.cell(State(edge - RED), symbol)];
        }
        while edge != NONE && self.edges[edge as usize].symbol != symbol {
            edge = self.edges[edge as usize].sibling;
        }
        edge
    }

    /// Makes `edge` begin at the target of the edge `place`.
    #[inline]
    fn attach(&mut self, place: u32, edge: u32) {
        if let Some(state) = self.state(Node(place)) {
            let cell = self.cell(state, self.edges[edge as usize].symbol);
            self.rows[cell] = edge;
        } else {
            let first = std::mem::replace(&mut self.edges[place as usize].link, edge);
            self.edges[edge as usize].sibling = first;
        }
    }
}
