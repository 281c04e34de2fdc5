package decort

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file is the one reading of what comes back from a call. A gateway may answer in the controller's
// place with any status, so a reply counts only if it has the form that the controller gives it.

const (
	statusKeyExpired  = 419
	maxWords          = 1000
	longestRetryAfter = time.Hour
)

// A response is what came back from one call, whoever sent it.
type response struct {
	// endpoint is like "cloudapi/compute/stop".
	endpoint string
	status   int
	header   http.Header
	body     []byte
	// secrets are those of the request, which an error may quote.
	secrets []string
}

// writeForms has the writes that answer something other than true. It goes by the method's name,
// which is all that a call stored in a job is sure to have.
var writeForms = byMethod([]methodsWithForm{
	{isID, `account/create bservice/create bservice/groupAdd compute/clone compute/diskAdd disks/create extnet/create
		k8ci/create kvmppc/create kvmppc/createBlank kvmx86/create kvmx86/createBlank lb/create pcidevice/create
		rg/create sep/create vgpu/create vins/createInAccount vins/createInRG image/createVirtual`},
	{oneOf(isID, isArrayWithID, isGUID), `image/create image/createImage image/createCDROMImage k8s/create
		k8s/workersGroupAdd compute/createTemplate compute/createTemplateFromBlank disks/fromPlatformDisk`},
	{isInteger, `bservice/groupResize compute/attachGpu compute/pfwAdd compute/pinToStack rg/setDefNet
		sep/updateCapacityLimit vins/natRuleAdd`},
	{oneOf(isInteger, isTrue), `lb/makeHighlyAvailable`},
	{isArray, `compute/bootOrderSet extnet/accessAdd extnet/accessRemove k8s/workerAdd`},
	{isGUID, `compute/snapshotCreate`},
	{isWord, `vins/ipReserve`},
	{objectWith("id"), `flipgroup/create`},
	{objectWith("mac", "netId"), `compute/netAttach`},
	// What these answer is not known.
	{isData, `account/delete account/restore compute/cdInsert compute/changeIp compute/migrateStorage
		compute/migrateStorageAbort compute/migrateStorageCleanup compute/restore compute/setNetConfig
		extnet/addReservedIp extnet/delReservedIp k8s/updateWorkerNodesMetaData
		lb/frontendBind lb/frontendBindDelete lb/frontendBindingUpdate`},
})

// deferring are the writes that may be saved for the VM's next start.
var deferring = []string{"compute/resize", "compute/diskResize", "disks/resize2"}

// readForms has the reads that answer neither a list nor a record with an ID.
var readForms = byMethod([]methodsWithForm{
	{objectWith("completed"), `tasks/get`},
	{oneOf(objectWith("active"), isBlank), `user/get`},
	{objectWith("data", "computeAcl"), `compute/userList`},
	{objectWith("cloudapi", "cloudbroker", "libcloud", "system"), `user/apiList`},
	{objectWith("consumed", "reserved"), `account/getResourceConsumption rg/getResourceConsumption
		grid/getResourceConsumption`},
	{objectWith("total", "byPool"), `sep/consumption`},
	{objectWith("name"), `sep/getPool`},
	{objectWith("sameNode", "otherNode"), `compute/affinityRelations`},
	{isArray, `compute/bootOrderGet sep/diskList`},
	{isInteger, `extnet/getDefault`},
	{oneOf(isTrue, isFalse), `grid/status`},
	{isKey, `user/authenticate`},
	{oneOf(isLink, isBlank), `compute/getConsoleUrl`},
	{isKubeconfig, `k8s/getConfig`},
	// What these answer is not known.
	{isSettings, `grid/getSettings`},
	{oneOf(isSettings, isBlank), `sep/getConfig`},
	{oneOf(isData, isKeyedText), `k8s/getWorkerNodesMetaData k8s/getNodeLabels k8s/getNodeTaints
		k8s/getNodeAnnotations`},
	{oneOf(isData, isString, objectWith("status")), `compute/affinityGroupCheckStart compute/migrateStorageInfo`},
	{isNotPage, `compute/getLog`},
})

type methodsWithForm struct {
	form    bodyForm
	methods string
}

func byMethod(rows []methodsWithForm) map[string]bodyForm {
	forms := map[string]bodyForm{}
	for _, row := range rows {
		for method := range strings.FieldsSeq(row.methods) {
			forms[method] = row.form
		}
	}
	return forms
}

// method is the endpoint without its API group.
func (r response) method() string {
	_, method, _ := strings.Cut(r.endpoint, "/")
	return method
}

func (r response) hasForm(form bodyForm) bool {
	return r.status == http.StatusOK && form(bytes.TrimSpace(r.body))
}

// checkWrite fails unless the response is the endpoint's own word that it took the write.
func (r response) checkWrite() error {
	form, listed := writeForms[r.method()]
	if !listed {
		form = isTrue
	}
	switch {
	case r.status == http.StatusNoContent, r.isDeferral():
		return nil
	case r.hasForm(isFalse):
		return &Error{Kind: ErrRefused, Path: r.endpoint, Status: r.status, Words: "false"}
	case r.hasForm(form):
		return nil
	}
	return r.failure()
}

func (r response) isDeferral() bool {
	return r.status == http.StatusAccepted && isFalse(bytes.TrimSpace(r.body)) && slices.Contains(deferring, r.method())
}

// reply is what a write that passed checkWrite returned.
func (r response) reply(async bool) Reply {
	body := bytes.TrimSpace(r.body)
	reply := Reply{ID: idIn(body), Deferred: r.isDeferral()}
	if async && reply.ID == 0 && isGUID(body) {
		reply.Task = unquote(body)
	}
	return reply
}

// checkRead fails unless the response has the form given or, if that is nil, the endpoint's own.
func (r response) checkRead(form bodyForm) error {
	if form == nil {
		form = readForms[r.method()]
	}
	if form == nil {
		form = objectWith("id")
	}
	if !r.hasForm(form) {
		return r.failure()
	}
	return nil
}

// failure is the error for a response that is not a success.
func (r response) failure() error {
	e := &Error{Kind: r.failureKind(), Path: r.endpoint, Status: r.status}
	if r.status < http.StatusMultipleChoices {
		return e // the body may be a real reply of an unforeseen form, with secrets in it
	}
	e.Words = wordsOf(r.body, r.secrets)
	if errors.Is(e, ErrGarbled) || isTooLarge(r.status) {
		e.Words = cmp.Or(e.Words, fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status)))
	}
	if errors.Is(e, ErrThrottled) {
		e.RetryAfter = retryAfter(r.header, time.Now())
	}
	return e
}

func (r response) failureKind() error {
	body := bytes.TrimSpace(r.body)
	switch {
	case r.status < http.StatusBadRequest:
		return ErrGarbled
	case r.status == http.StatusUnauthorized, r.status == statusKeyExpired:
		return ErrUnauthorized
	case r.status == http.StatusTooManyRequests:
		return ErrThrottled
	case r.status == http.StatusRequestTimeout, r.status == http.StatusGatewayTimeout:
		return ErrTimeout
	case r.status == http.StatusNotImplemented && isForeign(body): // which must not pass for an older platform
		return ErrGarbled
	case r.status >= http.StatusInternalServerError:
		return ErrBroken
	case r.status == http.StatusNotFound:
		return kindOf404(body)
	case isTooLarge(r.status): // whoever says so has not taken the request
		return ErrRefused
	case isForeign(body):
		return ErrGarbled
	case r.status == http.StatusForbidden:
		return ErrForbidden
	case isString(body), slices.Contains(refusalStatuses, r.status):
		return ErrRefused
	}
	return ErrGarbled
}

var refusalStatuses = []int{
	http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusPreconditionFailed,
}

func kindOf404(body []byte) error {
	switch {
	case strings.HasPrefix(unquote(body), "Could not find method"):
		return ErrNoRoute
	case isString(body):
		return ErrNotFound
	}
	return ErrGarbled
}

func isTooLarge(status int) bool {
	return status == http.StatusRequestEntityTooLarge || status == http.StatusRequestURITooLong ||
		status == http.StatusRequestHeaderFieldsTooLarge
}

// isForeign reports whether an error's body is a web page or a JSON object. The controller's are neither.
func isForeign(body []byte) bool { return isPage(body) || fieldsOf(body) != nil }

// lacksRoute reports whether a GET was answered as an older platform answers one that it does not have.
func lacksRoute(err error) bool {
	statuses := []int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}
	return slices.Contains(statuses, statusOf(err)) && !errors.Is(err, ErrGarbled)
}

// blockedByGateway reports whether a call met a 403 that is not the controller's.
func blockedByGateway(err error) bool {
	return errors.Is(err, ErrGarbled) && statusOf(err) == http.StatusForbidden
}

// retryAfter reads that header, which is a number of seconds or a date. It is 0 if there is none.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longestRetryAfter)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent // the sender's clock may differ from ours
	}
	return min(max(until.Sub(now), 0), longestRetryAfter)
}

// wordsOf reads an error body, which is a JSON string or bare text. A whole web page says nothing useful.
func wordsOf(body []byte, secrets []string) string {
	if isPage(body) {
		return ""
	}
	words := strings.TrimSpace(newHider(secrets).hide(unquote(body)))
	if len(words) > maxWords {
		words = words[:maxWords] + "…"
	}
	return strings.ToValidUTF8(words, "")
}

// idIn finds a new object's ID in any of the forms that it comes in: a number, a numeric
// string, an array that holds one, or an object with an id.
func idIn(value json.RawMessage) ID {
	if n, err := strconv.Atoi(unquote(value)); err == nil {
		return ID(n)
	}
	var several []json.RawMessage
	if json.Unmarshal(value, &several) == nil {
		for _, item := range several {
			if id := idIn(item); id != 0 {
				return id
			}
		}
	}
	var object struct{ ID ID }
	_ = json.Unmarshal(value, &object) // anything else holds no ID
	return object.ID
}

// unquote decodes a body that is a JSON string or null, and keeps any other as it is.
func unquote(body []byte) string {
	var text string
	if json.Unmarshal(body, &text) != nil {
		return string(body)
	}
	return text
}
