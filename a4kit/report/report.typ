// Draws the tree that nodes.py describes. Strings in it are only ever shown, never evaluated.
#let report = json("report.json")
#let (ink, faint, paper) = (rgb("#1b4f72"), luma(95), luma(246))
#let sides = (left: left, center: center, right: right)

#set document(title: report.title, author: report.author, keywords: report.keyword)
#set page(paper: "a4", margin: 2.2cm, footer: context {
  set text(9pt, faint)
  [#report.author #h(1fr) #counter(page).display("1 / 1", both: true)]
})
#set text(11pt, font: report.fonts, ligatures: false)
#show raw: set text(font: ("DejaVu Sans Mono", ..report.fonts))
#show raw.where(block: true): set text(8pt)
#show math.equation: set text(font: ("New Computer Modern Math", ..report.fonts))
#show heading: set text(13pt, ink)
#show heading: set block(below: 1em)
#show link: set text(ink)
// A very long word may break anywhere rather than run off the page.
#show regex("[!-~]{60,}"): word => word.text.clusters().chunks(6).map(piece => box(piece.join())).join()

#let shrunk(body) = layout(room => {
  let ratio = calc.min(1, room.width / calc.max(measure(body).width, 1pt))
  if ratio == 1 { body } else { scale(ratio * 100%, reflow: true, box(width: room.width / ratio, body)) }
})

#let ruled(aligns: (), ..cells) = table(
  columns: aligns.len(),
  align: aligns.map(side => sides.at(side)),
  stroke: (_, row) => (bottom: if row == 0 { 0.7pt } else { 0.3pt + luma(200) }),
  table.header(..cells.pos().slice(0, aligns.len()).map(strong)),
  ..cells.pos().slice(aligns.len()),
)

#let picture(file: none, width: none, alt: none) = layout(room => {
  let natural = measure(image(file, width: if width == none { auto } else { width * 1pt }))
  let ratio = calc.min(1, room.width / natural.width, 17cm / natural.height)
  block(width: 100%, align(center, image(file, width: natural.width * ratio, alt: alt)))
})

#let elements = (
  "paragraph": (body, rtl: false) => block(width: 100%, {
    set text(dir: if rtl { std.rtl } else { ltr })
    body
  }),
  "subheading": body => block(sticky: true, above: 1.3em, strong(body)),
  "emphasis": emph,
  "strong": strong,
  "struck": strike,
  "underlined": underline,
  "subscript": sub,
  "superscript": super,
  "link": (body, url: none) => link(url, body),
  "line break": linebreak,
  "rule": () => line(length: 100%, stroke: 0.4pt + faint),
  "quote": body => block(inset: (left: 1em, y: 0.3em), stroke: (left: 2pt + luma(200)), body),
  "bullets": list,
  "numbers": enum,
  "table": ruled,
  "data frame": (..cells) => layout(room => {
    let ratio = room.width / measure(text(9pt, ruled(..cells))).width
    set table(inset: 5pt * calc.min(1, ratio))
    text(9pt * calc.min(1, ratio), ruled(..cells))
  }),
  "code": (code, block: false, lang: none) => {
    // Colours would cut a long word into pieces too short for the rule that breaks it.
    let typed = raw(code, block: block, lang: if not code.contains(regex("[!-~]{90}")) { lang })
    if block { std.block(width: 100%, fill: paper, inset: 7pt, radius: 2pt, typed) } else { typed }
  },
  "output": printed => block(inset: (x: 7pt), raw(printed, block: true)),
  "remark": body => text(faint, emph(body)),
  "image": picture,

  "formula": (body, block: false) => {
    let formula = math.equation(body, block: block)
    if block { std.block(width: 100%, align(center, shrunk(formula))) } else { formula }
  },
  "symbol": character => [#symbol(character)],
  "operator": math.op,
  "upright": math.upright,
  "bold": math.bold,
  "space": (em: 0) => h(em * 1em),
  "fraction": math.frac,
  "stack": math.vec.with(delim: none),
  "root": math.sqrt,
  "nth root": (body, index) => math.root(index, body),
  "fenced": math.lr,
  "boxed": body => box(stroke: 0.5pt, inset: (x: 3pt), outset: (y: 3pt), math.equation(body)),
  "accent": math.accent,
  "overline": math.overline,
  "underline": math.underline,
  "overbrace": math.overbrace,
  "underbrace": math.underbrace,
  "limits": math.limits,
  "scripts": (base, places: (), ..scripts) => math.attach(base, ..places.zip(scripts.pos()).to-dict()),
  "matrix": (aligns: (), ..cells) => {
    let rows = cells.pos().chunks(aligns.len())
    if aligns.first() == "right" {  // the lines of an `align` environment
      rows.map(row => row.join($&$.body)).join(linebreak())
    } else {
      math.mat(delim: none, align: sides.at(aligns.first()), column-gap: 0.9em, ..rows)
    }
  },
)

#let draw(node) = if type(node) == str { node } else if type(node) == array {
  node.map(draw).sum(default: [])
} else {
  elements.at(node.kind)(..node.parts.map(draw), ..node.options)
}

#block(below: 0.9em, text(22pt, ink, strong(report.title)))
#block(below: 2.5em, text(13pt)[Report by #report.author])

// Every question starts a page, so that a marker who follows its bookmark sees just that answer.
#for (index, section) in report.sections.enumerate() {
  if index > 0 { pagebreak() }
  heading(section.heading, bookmarked: section.number != none)
  if section.prompt != "" {
    block(below: 1.6em, text(9.5pt, faint, draw(section.prompt)))
  }
  for cell in section.body { block(width: 100%, draw(cell)) }
}
