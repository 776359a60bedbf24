// Draws the tables of tables.py. One that is too wide is cut into blocks of columns, never shrunk.
#import "maths.typ": runs

#let (inset, narrowest) = (4pt, 1.8cm)
#let sides = (left: left, center: center, right: right)

// For each column, the width that it needs, and the width at which none of its lines wraps.
#let widths(cells, draw, room) = {
  let columns = ((least: 0pt, most: 0pt),) * calc.max(..cells.map(cell => cell.x + cell.colspan))
  for cell in cells {
    let most = measure(cell.body).width
    let least = if most <= narrowest { most } else {
      calc.max(narrowest, ..cell.words.map(word => measure(draw(word)).width))
    }
    for x in range(cell.x, cell.x + cell.colspan) {
      for (name, width) in (least: least, most: calc.max(least, most)) {
        let share = calc.min(width / cell.colspan + 2 * inset + 0.1pt, room)
        columns.at(x).at(name) = calc.max(columns.at(x).at(name), share)
      }
    }
  }
  columns
}

#let some-columns(xs, cells, columns, head, side, room) = {
  let (least, most) = ("least", "most").map(name => xs.map(x => columns.at(x).at(name)).sum())
  let slack = if most <= room or most == least { 1 } else { (room - least) / (most - least) }
  let placed = for cell in cells {
    let covered = xs.filter(x => cell.x <= x and x < cell.x + cell.colspan)
    if covered != () {
      (table.cell(
        x: xs.position(x => x == covered.first()),
        y: cell.y,
        colspan: covered.len(),
        rowspan: cell.rowspan,
        align: if cell.side != none { sides.at(cell.side) } else if cell.colspan > 1 { center } else { side },
        fill: if cell.fill != none { rgb(cell.fill) },
        cell.body,
      ),)
    }
  }
  let top = placed.filter(cell => cell.y < head)
  table(
    columns: xs.map(x => columns.at(x)).map(each => each.least + (each.most - each.least) * slack),
    inset: inset,
    stroke: (_, y) => (bottom: if y == head - 1 { 0.7pt } else { 0.3pt + luma(200) }),
    ..if top != () { (table.header(..top),) },
    ..placed.filter(cell => cell.y >= head),
  )
}

// The first `head` rows are repeated on each page, and the first `keys` columns in each block.
#let wide-table(draw, cells: (), head: 0, keys: 0) = layout(room => {
  set text(9pt)
  show math.equation: set text(10pt)  // so that its scripts have 7 pt
  context {
    let cells = cells.map(cell => (..cell, body: draw(cell.body)))
    let columns = widths(cells, draw, room.width)
    let fit(xs) = xs.map(x => columns.at(x).least).sum() <= room.width
    let repeated = range(calc.min(calc.max(keys, 1), columns.len() - 1))
    if not range(repeated.len(), columns.len()).all(x => fit(repeated + (x,))) { repeated = () }
    let side = if keys > 0 { right } else { left }  // a data frame has keys, and mostly numbers
    for xs in runs(range(repeated.len(), columns.len()), xs => fit(repeated + xs)) {
      some-columns(repeated + xs, cells, columns, head, side, room.width)
    }
  }
})
