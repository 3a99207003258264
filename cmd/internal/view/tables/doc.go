// Package tables has the reports that are one table, a file for each, and the comparison of two periods.
// It exports the columns and charts that other reports show too.
package tables
