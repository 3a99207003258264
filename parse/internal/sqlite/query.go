package sqlite

import (
	"fmt"
	"slices"
	"strings"
)

// A Query is SQL and its arguments.
type Query struct {
	sql  string
	args []any
}

// Ask returns the query of some SQL, with an argument for each of its parameters.
func Ask(sql string, args ...any) Query { return Query{sql, args} }

// Each runs a query, and calls visit after scanning each row into columns. visit may run other queries.
func (s *Snapshot) Each(q Query, visit func() error, columns ...any) (err error) {
	statement := s.prepared[q.sql]
	if statement == nil {
		if statement, err = s.tx.Prepare(q.sql); err != nil {
			return err
		}
		s.prepared[q.sql] = statement
	}
	rows, err := statement.Query(q.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := s.cancelled(); err != nil {
			return err
		}
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// A Column is an SQL expression and the variable into which it is scanned.
type Column struct {
	Expression string
	Into       any
}

// Select is [Snapshot.Each] for a long list of columns. from is all that follows FROM in the query.
func (s *Snapshot) Select(columns []Column, from Query, visit func() error) error {
	expressions, variables := make([]string, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		expressions[i], variables[i] = c.Expression, c.Into
	}
	return s.Each(Ask("SELECT "+strings.Join(expressions, ", ")+" FROM "+from.sql, from.args...), visit, variables...)
}

// A Schema has the columns of some tables. A table that does not exist has none. Agents add tables
// and columns from one release to the next, so a reader asks before it selects.
type Schema map[string][]string

// Schema returns the columns of the named tables. It opens no other table: some hold secrets.
func (s *Snapshot) Schema(tables ...string) (Schema, error) {
	schema := Schema{}
	for _, table := range tables {
		var column string
		add := func() error {
			schema[table] = append(schema[table], column)
			return nil
		}
		if err := s.Each(Ask("SELECT name FROM pragma_table_info(?)", table), add, &column); err != nil {
			return nil, err
		}
	}
	return schema, nil
}

// Has reports whether a table exists and has a column.
func (s Schema) Has(table, column string) bool { return slices.Contains(s[table], column) }

// Text returns an expression for a column that scans into a string, even if it is null or missing.
func (s Schema) Text(table, column string) string { return s.cast(table, column, "TEXT", "''") }

// Real is [Schema.Text] for a float64.
func (s Schema) Real(table, column string) string { return s.cast(table, column, "REAL", "0") }

// Integer is [Schema.Text] for an int64.
func (s Schema) Integer(table, column string) string { return s.cast(table, column, "INTEGER", "0") }

func (s Schema) cast(table, column, kind, zero string) string {
	if !s.Has(table, column) {
		return zero
	}
	return fmt.Sprintf("coalesce(CAST(%s AS %s), %s)", column, kind, zero)
}
