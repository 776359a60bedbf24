// Draws the formulas of maths.py. One that does not fit is broken into lines, and never shrunk.
#let (tallest, widest-inline, most-rows) = (21cm, 14cm, 20)
#let section = state("section")  // the question under which a formula stands

#let matrix(rows, draw, columns: (), rules: (:), size: none) = {
  let cell(node, column) = {
    let body = dictionary(math).at(size)(cramped: false, if column.joined { box() } + draw(node))
    if not column.joined and columns.len() > 1 { body = h(0.4em) + body }
    if columns.len() > 1 and columns.all(each => not each.joined) { body += h(0.4em) }
    if column.side == "left" { body = $&$.body + body }
    if column.side == "right" { body += $&$.body }
    body
  }
  let drawn = rows.map(row => row.zip(columns).map(pair => cell(..pair)))
  let gap = if size == "display" or rules.hline != () { 0.6em } else { 0.25em }
  // Typst misplaces every rule when one is above the first row, so the outer two are drawn apart.
  let inner = (..rules, hline: rules.hline.filter(at => 0 < at and at < rows.len()))
  let body = math.mat(delim: none, column-gap: 0pt, row-gap: gap, augment: inner, ..drawn)
  if 0 in rules.hline { body = math.overline(body) }
  if rows.len() in rules.hline { body = math.underline(body) }
  body
}

#let elements = (
  "symbol": character => [#symbol(character)],
  "big": (body, em: 1) => math.lr(body, size: em * 1em),
  "middle": math.mid,
  "unspaced": math.class.with("normal"),
  "upright": math.upright,
  "bold": math.bold,
  "italic": math.italic,
  "mono": math.mono,
  "display": math.display,
  "inline": math.inline,
  "script": math.script,
  "colour": (body, colour: none) => text(rgb(colour), body),
  "space": (em: 0) => h(em * 1em),
  "phantom": hide,
  "fraction": math.frac,
  "stack": math.vec.with(delim: none),
  "root": math.sqrt,
  "nth root": (body, index) => math.root(index, body),
  "fenced": (open, body, close) => math.lr([#open#body#close]),
  "boxed": body => box(stroke: 0.5pt, inset: 3pt, {
    set text(top-edge: "bounds", bottom-edge: "bounds")
    math.equation(math.display(body))
  }),
  "cancelled": math.cancel,
  "accent": math.accent,
  "overline": math.overline,
  "underline": math.underline,
  "overbrace": math.overbrace,
  "underbrace": math.underbrace,
  "primes": (count: 1) => math.primes(count),
  "limits": math.limits,
  "beside": math.scripts,
  "scripts": (base, places: (), ..scripts) => {
    math.attach(base, ..places.zip(scripts.pos()).to-dict())
  },
  "captioned": (body, caption) => math.attach(math.limits(body), t: text(luma(95), caption)),
  "own line": body => body,
)

#let draw(node) = if type(node) == str { node } else if type(node) == array {
  node.map(draw).sum(default: [])
} else if node.kind == "matrix" {
  let (rows, ..options) = node.options
  matrix(rows, draw, ..options)
} else {
  elements.at(node.kind)(..node.parts.map(draw), ..node.options)
}

#let element(kind, ..parts) = (kind: kind, parts: parts.pos(), options: parts.named())
#let is-a(node, kind) = type(node) == dictionary and node.kind == kind
#let fits(node, room) = {
  let size = measure(math.equation(draw(node), block: true))
  size.width <= room and size.height <= tallest
}

// As many of `items` in each run as `fit` allows, and at least one.
#let runs(items, fit) = items.fold((), (done, item) => {
  if done != () and fit(done.last() + (item,)) { done.last().push(item) } else { done.push((item,)) }
  done
})

// A row in terms: a line best breaks after a comma, or before an operator.
#let terms(row) = {
  let among(node, signs) = is-a(node, "symbol") and node.parts.first() in signs
  runs(row, run => not among(run.at(-2), ",;") and not among(run.last(), "+−=≈≤≥<>⇒→"))
}

// A matrix in blocks that say which rows and columns they hold.
#let blocks(options, room) = {
  let (rows, columns, rules, size) = options
  let part(ys, xs) = {
    let within(lines, kept) = range(kept.len() + 1).filter(at => kept.first() + at in lines)
    let named(what, kept, all) = if kept.len() < all.len() {
      (what + " " + (kept.first(), kept.last()).dedup().map(at => str(at + 1)).join("–"),)
    } else { () }
    let body = element(
      "matrix",
      rows: ys.map(y => xs.map(x => rows.at(y).at(x))),
      columns: xs.map(x => columns.at(x)),
      rules: (hline: within(rules.hline, ys), vline: within(rules.vline, xs)),
      size: size,
    )
    let caption = named("rows", ys, rows) + named("columns", xs, columns)
    element("captioned", body, caption.join(", ", default: ""))
  }
  for ys in range(rows.len()).chunks(most-rows) {
    runs(range(columns.len()), xs => fits(part(ys, xs), room)).map(xs => part(ys, xs))
  }
}

// The node in pieces that each fit, as far as it can be taken apart.
#let pieces(node, room) = {
  if type(node) == str or fits(node, room) { return (node,) }
  if type(node) == array {
    let parts = if terms(node).len() > 1 { terms(node) } else { node }
    return parts.map(part => pieces(part, room)).sum(default: ())
  }
  let (kind, parts, options) = node
  let bracketed(body) = element("fenced", element("symbol", "("), body, element("symbol", ")"))
  if kind == "matrix" {
    // The lines of a derivation are each broken. A matrix is cut into blocks.
    if options.size != "display" and (options.rows.len() > 1 or options.columns.len() > 1) {
      let cut = blocks(options, room)
      if cut.all(part => fits(part, room)) {
        return (cut.first(), ..cut.slice(1).map(part => element("own line", part)))
      }
    }
    for row in options.rows {
      let line = for (cell, column) in row.zip(options.columns) {
        if not column.joined { (element("space", em: 1),) }
        if type(cell) == array { cell } else { (cell,) }
      }
      let (first, ..rest) = pieces(line, room)
      (element("own line", first), ..rest)
    }
  } else if kind in ("fenced", "scripts") {
    let inner = pieces(if kind == "fenced" { parts.at(1) } else { parts.first() }, room - 1cm)
    let around(body, make) = {
      if is-a(body, "own line") { element("own line", make(body)) } else { make(body) }
    }
    if kind == "fenced" {
      inner.first() = around(inner.first(), body => element(kind, parts.first(), body, ""))
      inner.last() = around(inner.last(), body => element(kind, "", body, parts.last()))
    } else {
      inner.last() = around(inner.last(), body => element(kind, body, ..parts.slice(1), ..options))
    }
    inner
  } else if kind == "fraction" {
    pieces((bracketed(parts.first()), element("symbol", "/"), bracketed(parts.last())), room)
  } else if kind == "root" {
    pieces((element("symbol", "√"), bracketed(parts.first())), room)
  } else if kind in ("beside", "display", "inline", "colour", "bold", "italic", "mono", "boxed") {
    pieces(parts.first(), room - 8pt).map(part => element(kind, part, ..options))
  } else { (node,) }
}

#let broken(body, typed) = layout(room => {
  let all = pieces(body, room.width)
  if all.all(piece => fits(piece, room.width)) {
    let lines = runs(all, line => not is-a(line.last(), "own line") and fits(line, room.width))
    show math.equation: set align(left) if lines.len() > 1
    show math.equation: set block(spacing: 0.8em)
    let drawn = lines.map(line => math.equation(draw(line), block: true)).join()
    let is-measured = room.width > 1000cm  // for the width of a table's column
    if is-measured { drawn } else { block(width: 100%, drawn) }
  } else {
    [#metadata((section: section.get(), typed: typed)) <unfit>]
    raw(typed, block: true)
  }
})

#let formula(body: (), block: false, typed: "") = if body != () {
  context if not block and fits(body, widest-inline) { math.equation(draw(body)) } else { broken(body, typed) }
}
