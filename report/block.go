package report

import "github.com/convo/convo/report/internal/doc"

// A Block is one piece of what people read. The zero Block is an empty line.
type Block struct{ block doc.Block }

// Gap returns an empty line.
func Gap() Block { return Block{} }

// Heading returns the title of what follows.
func Heading(title string) Block { return Block{doc.Block{Heading: title}} }

// Line returns a line made of the cells, with nothing between them. A terminal wraps it between words, keeping its indent.
func Line(cells ...Cell) Block {
	var line []doc.Cell
	for i := range cells {
		line = append(line, cells[i].value)
	}
	return Block{doc.Block{Line: line}}
}

// Hanging returns a line that is indented by the given number of extra columns where it wraps.
func (b Block) Hanging(columns int) Block {
	b.block.Hang = max(columns, 0)
	return b
}

// ForRow returns a line that stands for a row of a table, and so is one of the rows of a [Layout].
func (b Block) ForRow(t Table, index int) Block {
	b.block.Row = &doc.TableRow{Table: &t.table, Index: index}
	return b
}

// Note returns a faint line of text.
func Note(text string) Block { return Line(Text(text).In(Faint)) }

// Beside returns panes that a terminal sets side by side, as many as fit.
func Beside(panes ...[]Block) Block {
	var beside [][]doc.Block
	for _, pane := range panes {
		beside = append(beside, docBlocks(pane))
	}
	return Block{doc.Block{Beside: beside}}
}

// Quote returns text that keeps its line breaks and is shown as a quotation. A terminal indents it
// by the given number of columns.
func Quote(text string, tone Tone, indent int) Block {
	return Block{doc.Block{Quote: new(Text(text).In(tone).value), Hang: max(indent, 0)}}
}

// Fold returns a row of cells that opens, on a page, to show the body. Other formats show it open.
func Fold(summary []Cell, body ...Block) Block {
	return Block{doc.Block{Fold: &doc.Fold{Summary: Line(summary...).block.Line, Body: docBlocks(body)}}}
}

// A Point is one bar of a [Chart].
type Point struct {
	// Label goes under the bar, where there is room.
	Label string
	// Value is money or a whole number.
	Value Cell
	// Mark is a character to print under the bar, or 0 for none.
	Mark rune
}

// Chart returns upright bars, height lines tall, that Markdown leaves out. Where there are more
// points than columns, neighbouring points share a bar, which shows the highest of them.
func Chart(height int, points []Point) Block {
	chart := &doc.Chart{Height: height, Points: make([]doc.Point, len(points))}
	for i := range points {
		chart.Points[i] = doc.Point{Label: points[i].Label, Value: points[i].Value.value, Mark: points[i].Mark}
	}
	return Block{doc.Block{Chart: chart}}
}

func docBlocks(blocks []Block) []doc.Block {
	converted := make([]doc.Block, len(blocks))
	for i := range blocks {
		converted[i] = blocks[i].block
	}
	return converted
}
