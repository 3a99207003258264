// Package view is what all reports are written with: the [Request], the [Listing] that sorts and cuts a
// table, the columns and words for money and tokens, and the envelope with its totals and warnings.
//
// The packages below it turn the rows of package analyze into the documents of package report. A
// report's columns are defined once, with their JSON names, and serve every format.
//
//   - tables has the reports that are one table, and their comparisons.
//   - overview has the whole bill, as a screen and as a page.
//   - show has the story of one session.
//   - saving, outlook, quota and verdict have the advice, the forecast, the limits and the budget check.
package view
