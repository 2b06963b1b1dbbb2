package api

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/control"
	"github.com/weir/weir/internal/store"
)

type auditResource struct {
	ID            int64   `json:"auditRecordId"`
	CreatedBy     *string `json:"createdBy"`
	CreatedOn     string  `json:"createdOn"`
	CorrelationID string  `json:"correlationId"`
	Data          string  `json:"auditData"`
	Action        string  `json:"auditAction"`
	Operation     string  `json:"auditOperation"`
	PlatformName  *string `json:"platformName"`
	resource
}

func (auditResource) listName() string { return "auditRecordResourceList" }

func (c *call) describeAudit(r store.AuditRecord) auditResource {
	described := auditResource{r.ID, orNull(r.Actor), r.Time.UTC().Format("2006-01-02T15:04:05.000Z"), r.Subject, r.Data, r.Action, r.Operation,
		nil, c.self("/audit-records", strconv.FormatInt(r.ID, 10))}
	if r.Operation == control.StreamOperation {
		described.PlatformName = new(control.Platform)
	}
	return described
}

type auditOperation struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Key  string `json:"key"`
}

type auditAction struct {
	auditOperation
	Description         string `json:"description"`
	NameWithDescription string `json:"nameWithDescription"`
}

// Data Flow numbers each of these lists in hundreds.
var (
	operationKeys = []string{control.AppOperation, "SCHEDULE", control.StreamOperation, "TASK", "LOGIN"}
	actionKeys    = []string{control.Create, control.Delete, control.Deploy, control.Rollback, control.Undeploy, control.Update, "LOGIN_SUCCESS"}
)

func listAuditOperations(*call) (operations []auditOperation, _ error) {
	for i, name := range []string{"App Registration", "Schedule", "Stream", "Task", "Login"} {
		operations = append(operations, auditOperation{100 * (i + 1), name, operationKeys[i]})
	}
	return operations, nil
}

func listAuditActions(*call) (actions []auditAction, _ error) {
	for i, name := range []string{"Create", "Delete", "Deploy", "Rollback", "Undeploy", "Update", "SuccessfulLogin"} {
		description := name + " an Entity"
		if i == len(actionKeys)-1 {
			description = "Successful login"
		}
		actions = append(actions, auditAction{auditOperation{100 * (i + 1), name, actionKeys[i]}, description, name + " (" + description + ")"})
	}
	return actions, nil
}

func listAudit(c *call) (page[auditResource], error) {
	query, err := c.auditQuery()
	if err != nil {
		return page[auditResource]{}, err
	}
	records, total, err := c.server.Audit(query)
	var described []auditResource
	for _, r := range records {
		described = append(described, c.describeAudit(r))
	}
	return c.page(described, c.window(), total), err
}

func (c *call) auditQuery() (q store.AuditQuery, err error) {
	q.Offset, q.Limit = c.window().offset(), c.window().size
	if q.Actions, err = c.keys("actions", actionKeys); err != nil {
		return q, err
	}
	if q.Operations, err = c.keys("operations", operationKeys); err != nil {
		return q, err
	}
	if q.From, err = c.time("fromDate"); err != nil {
		return q, err
	}
	if q.To, err = c.time("toDate"); err != nil {
		return q, err
	}
	if !q.To.IsZero() && q.From.After(q.To) {
		return q, failf(http.StatusBadRequest, "InvalidDateRange", "fromDate is after toDate")
	}
	keys, err := c.sortKeys(map[string]string{"id": "id", "auditRecordId": "id", "createdOn": "time", "createdBy": "actor",
		"correlationId": "subject", "auditAction": "action", "auditOperation": "operation", "auditData": "data"})
	if len(keys) > 0 {
		q.OrderBy, q.Descending = keys[0].field, keys[0].descending
	}
	return q, err
}

// keys returns a list whose values must be among those known, in any letter case.
func (c *call) keys(name string, known []string) ([]string, error) {
	keys := c.list(name)
	for i, key := range keys {
		if keys[i] = strings.ToUpper(key); !slices.Contains(known, keys[i]) {
			return nil, badValuef("%s are among %s, not %.60q", name, strings.Join(known, ", "), key)
		}
	}
	return keys, nil
}

// time reads an ISO time, as UTC unless it has an offset.
func (c *call) time(name string) (time.Time, error) {
	text := strings.ReplaceAll(c.text(name), " ", "+") // as which the sign of an offset arrives, unless it is encoded
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout, text); err == nil || text == "" {
			return at, nil
		}
	}
	return time.Time{}, badValuef("%s is a time such as 2027-01-05T08:00:00Z, not %.60q", name, text)
}

func getAudit(c *call) (auditResource, error) {
	id := int64(c.integer("id"))
	records, _, err := c.server.Audit(store.AuditQuery{ID: id, Limit: 1})
	if err != nil {
		return auditResource{}, err
	}
	if len(records) == 0 || records[0].ID != id {
		return auditResource{}, failf(http.StatusNotFound, "NoSuchAuditRecord", "there is no audit record %d", id)
	}
	return c.describeAudit(records[0]), nil
}
