// Draws the tree that nodes.py describes. Strings in it are only ever shown, never evaluated.
#import "maths.typ"
#import "tables.typ": sides, wide-table

#let report = json("report.json")
#let (ink, faint, paper) = (rgb("#1b4f72"), luma(95), luma(246))

#set document(title: report.title, author: report.author, keywords: report.keyword)
#set document(date: none) if report.author == ""  // `collect` needs the same bytes each time
#set page(paper: "a4", margin: 2.2cm, footer: context {
  set text(9pt, faint)
  [#report.author #h(1fr) #counter(page).display("1 / 1", both: true)]
})
#set text(11pt, font: report.fonts, ligatures: false)
#show raw: set text(8.5pt, font: ("DejaVu Sans Mono", ..report.fonts))
#show raw.where(block: true): set text(8pt)
#show math.equation: set text(font: ("New Computer Modern Math", ..report.fonts))
#show heading: set text(13pt, ink)
#show heading: set block(below: 1em)
#show link: set text(ink)
// A very long word may break anywhere rather than run off the page.
#show regex("[!-~\\p{Latin}\\p{Greek}\\p{Cyrillic}]{40,}"): word => {
  word.text.clusters().chunks(6).map(piece => box(piece.join())).join()
}

#let picture(file: none, width: none, alt: none) = layout(room => {
  let natural = measure(image(file, width: if width == none { auto } else { width * 1pt }))
  let ratio = calc.min(1, room.width / natural.width, 17cm / natural.height)
  image(file, width: natural.width * ratio, alt: alt)
})

#let elements = (
  "paragraph": (body, rtl: false, side: none) => {
    set text(dir: if rtl { std.rtl } else { ltr })
    set align(sides.at(side)) if side != none
    parbreak() + body + parbreak()
  },
  "gap": () => [ ],
  "coloured": (body, colour: none, background: none) => {
    set text(rgb(colour)) if colour != none
    if background == none { body } else { highlight(fill: rgb(background), body) }
  },
  "subheading": body => block(sticky: true, above: 1.3em, strong(body)),
  "emphasis": emph,
  "strong": strong,
  "struck": strike,
  "underlined": underline,
  "subscript": sub.with(typographic: false, size: 7pt),
  "superscript": super.with(typographic: false, size: 7pt),
  "link": (body, url: none) => link(url, body),
  "line break": linebreak,
  "rule": () => line(length: 100%, stroke: 0.4pt + faint),
  "quote": body => block(inset: (left: 1em, y: 0.3em), stroke: (left: 2pt + luma(200)), body),
  "bullets": list,
  "numbers": enum,
  "code": (code, block: false, lang: none) => {
    // Colours would cut a long word into pieces too short for the rule that breaks it.
    let typed = raw(code, block: block, lang: if not code.contains(regex("[!-~]{90}")) { lang })
    if block { std.block(width: 100%, fill: paper, inset: 7pt, radius: 2pt, typed) } else { typed }
  },
  "output": printed => block(inset: (x: 7pt), {
    show raw.line: box  // Typst can break only some hundred long words in one paragraph
    raw(printed, block: true)
  }),
  "remark": body => text(faint, emph(body)),
  "image": (..options) => align(center, picture(..options)),
  "formula": maths.formula,
)

#let draw(node) = if node == "" { [] } else if type(node) == str { node } else if type(node) == array {
  node.map(draw).sum(default: [])
} else if node.kind == "table" {
  wide-table(draw, ..node.options)
} else {
  elements.at(node.kind)(..node.parts.map(draw), ..node.options)
}

#block(below: 0.9em, text(22pt, ink, strong(report.title)))
#block(below: 2.5em, text(13pt)[Report #if report.author != "" [by #report.author]])

// Every question starts a page, so that a marker who follows its bookmark sees just that answer.
#for (index, section) in report.sections.enumerate() {
  if index > 0 { pagebreak() }
  maths.section.update(section.number)
  heading(section.heading, bookmarked: section.number != none)
  if section.prompt != "" {
    show math.equation: set text(10pt)
    block(below: 1.6em, text(9.5pt, faint, draw(section.prompt)))
  }
  for cell in section.body { block(width: 100%, draw(cell)) }
}
