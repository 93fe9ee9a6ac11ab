package store

import (
	"errors"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"bdx/models"
)

// take returns the one row that query selects, or a NotFound error with the
// formatted message.
func take[T any](query *gorm.DB, format string, args ...any) (T, error) {
	var row T
	err := query.Take(&row).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		err = models.Errorf(models.NotFound, format, args...)
	}
	return row, err
}

// find returns the rows that query selects; never nil, so that it encodes as [].
func find[T any](query *gorm.DB) ([]T, error) {
	rows := []T{}
	err := query.Find(&rows).Error
	return rows, err
}

// first returns the first row that query selects, or nil.
func first[T any](query *gorm.DB) (*T, error) {
	rows, err := find[*T](query.Limit(1))
	if len(rows) == 0 {
		return nil, err
	}
	return rows[0], err
}

// window returns a stretch of the rows that query selects, and how many it selects in all.
func window[T any](query *gorm.DB, order string, w models.Window) ([]T, int, error) {
	query = query.Model(new(T)).Session(&gorm.Session{})
	total, err := count(query)
	if err != nil {
		return nil, 0, err
	}
	rows, err := find[T](query.Order(order).Offset(w.Offset).Limit(w.Limit))
	return rows, total, err
}

func count(query *gorm.DB) (int, error) {
	var n int64
	err := query.Count(&n).Error
	return int(n), err
}

func exists(query *gorm.DB) (bool, error) {
	n, err := count(query)
	return n > 0, err
}

// upsert adds a row, or replaces the one with its primary key.
func (tx *Tx) upsert(row any) error {
	return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(row).Error
}

// saveChanges updates the columns in which a row differs from what it was, and
// so leaves the indexes on the others alone.
func saveChanges[T any](db *gorm.DB, before, row *T) error {
	table := gorm.Statement{DB: db}
	if err := table.Parse(row); err != nil {
		return err
	}
	var changed []string
	for _, column := range table.Schema.DBNames {
		field := table.Schema.FieldsByDBName[column]
		was := field.ReflectValueOf(db.Statement.Context, reflect.ValueOf(before))
		is := field.ReflectValueOf(db.Statement.Context, reflect.ValueOf(row))
		if !reflect.DeepEqual(was.Interface(), is.Interface()) {
			changed = append(changed, column)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return db.Select(changed).UpdateColumns(row).Error
}
