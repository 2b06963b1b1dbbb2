package store

import (
	"database/sql"
	"encoding/json/v2"
	"fmt"
	"iter"
	"time"

	"github.com/weir/weir/internal/secret"
)

const controlFile = "control.db"

var controlMigrations = []string{`
-- Apps, definitions and releases, as encrypted JSON.
CREATE TABLE documents (kind TEXT, key TEXT, sealed BLOB NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;

CREATE TABLE audit (
	id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, actor TEXT NOT NULL,
	operation TEXT NOT NULL, action TEXT NOT NULL, subject TEXT NOT NULL, data TEXT NOT NULL
);
CREATE INDEX audit_times ON audit (time);
`}

// Control is what a server has been told. It has its own file, so that a busy stream cannot stall the API.
type Control struct {
	database
	box *secret.Box
}

// OpenControl opens the control data in the directory of a store that this process has open.
func OpenControl(dir Dir, box *secret.Box) (*Control, error) {
	db, err := openDatabase(dir.path(controlFile), true, controlMigrations)
	return &Control{db, box}, err
}

// A Document is a value under a key. In a write, a nil value deletes that key and all below it, as "key/...".
type Document struct {
	Kind, Key string
	Value     any
}

// Write stores documents and audit records in one transaction.
func (c *Control) Write(documents []Document, audit ...AuditRecord) error {
	return c.describe(inTransaction(c.sql, func(tx *sql.Tx) error {
		for _, d := range documents {
			if err := c.write(tx, d); err != nil {
				return err
			}
		}
		for _, a := range audit {
			if _, err := tx.Exec(`INSERT INTO audit (time, actor, operation, action, subject, data) VALUES (?, ?, ?, ?, ?, ?)`,
				time.Now().UnixMilli(), a.Actor, a.Operation, a.Action, a.Subject, a.Data); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (c *Control) write(tx *sql.Tx, d Document) error {
	if d.Value == nil {
		_, err := tx.Exec(`DELETE FROM documents WHERE kind = ?2 AND (key = ?1 OR key > ?1 || '/' AND key < ?1 || '0')`, d.Key, d.Kind)
		return err
	}
	plain, err := json.Marshal(d.Value)
	if err == nil {
		_, err = tx.Exec(`INSERT OR REPLACE INTO documents VALUES (?, ?, ?)`, d.Kind, d.Key, c.box.Seal(plain))
	}
	return err
}

// Documents returns the documents of a kind whose key starts with prefix, in key order.
func (c *Control) Documents[T any](kind, prefix string) (all []*T, err error) {
	for sealed, err := range rows(c.sql, func(p *[]byte) []any { return []any{p} },
		`SELECT sealed FROM documents WHERE kind = ?1 AND key >= ?2 AND key < ?2 || x'ff' ORDER BY key`, kind, prefix) {
		var plain []byte
		if err == nil {
			plain, err = c.box.Open(sealed)
		}
		if all = append(all, new(T)); err == nil {
			err = json.Unmarshal(plain, all[len(all)-1])
		}
		if err != nil {
			return nil, c.describe(err)
		}
	}
	return all, nil
}

// An AuditRecord says who did what. It holds no secret.
type AuditRecord struct {
	ID                                      int64
	Time                                    time.Time
	Actor, Operation, Action, Subject, Data string
}

// An AuditQuery chooses a page of audit records. Its zero fields choose all.
type AuditQuery struct {
	ID                  int64
	Actions, Operations []string
	From, To            time.Time // inclusive
	// OrderBy is one of id, time, actor, operation, action, subject and data.
	OrderBy       string
	Descending    bool
	Offset, Limit int
}

// Audit returns a page of records, and the number of all that match.
func (c *Control) Audit(q AuditQuery) (page []AuditRecord, total int, err error) {
	var w where
	w.add(q.ID != 0, `id = ?`, q.ID)
	w.in(q.Actions, `action`)
	w.in(q.Operations, `operation`)
	w.add(!q.From.IsZero(), `time >= ?`, q.From.UnixMilli())
	w.add(!q.To.IsZero(), `time <= ?`, q.To.UnixMilli())
	order := "id"
	switch q.OrderBy {
	case "", "id":
	case "time", "actor", "operation", "action", "subject", "data":
		order = q.OrderBy
	default:
		return nil, 0, fmt.Errorf("audit records have no %q", q.OrderBy)
	}
	if q.Descending {
		order += " DESC, id DESC"
	}
	if err = c.sql.QueryRow(`SELECT count(*) FROM audit`+w.text, w.args...).Scan(&total); err == nil {
		page, err = collect(c.auditRecords(w.text+` ORDER BY `+order+` LIMIT ? OFFSET ?`, append(w.args, q.Limit, q.Offset)))
	}
	return page, total, c.describe(err)
}

func (c *Control) auditRecords(rest string, args []any) iter.Seq2[AuditRecord, error] {
	return rows(c.sql, func(a *AuditRecord) []any {
		return []any{&a.ID, millis{&a.Time}, &a.Actor, &a.Operation, &a.Action, &a.Subject, &a.Data}
	}, `SELECT id, time, actor, operation, action, subject, data FROM audit`+rest, args...)
}
