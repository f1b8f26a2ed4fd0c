package registrytest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/magicbyte/magicbyte/registryclient"
)

const maxRequestSize = 16 << 20

// A handler returns the value to send as JSON, or a [*refusalError].
type handler func(*store, *request) (any, error)

var routes = map[string]handler{
	"/":                              func(*store, *request) (any, error) { return nil, refuse(404, "HTTP 404 Not Found") },
	"GET /{$}":                       func(*store, *request) (any, error) { return struct{}{}, nil },
	"GET /contexts":                  (*store).listContexts,
	"GET /schemas":                   (*store).listSchemas,
	"GET /schemas/types":             (*store).listTypes,
	"GET /schemas/ids/{id}":          (*store).getByID,
	"GET /schemas/ids/{id}/versions": (*store).listUses,
	"GET /schemas/ids/{id}/subjects": (*store).listUsers,
	"GET /schemas/guids/{guid}":      (*store).getByGUID,

	"GET /subjects":                                           (*store).listSubjects,
	"POST /subjects/{subject}":                                (*store).lookup,
	"DELETE /subjects/{subject}":                              (*store).deleteSubject,
	"GET /subjects/{subject}/versions":                        (*store).listVersions,
	"POST /subjects/{subject}/versions":                       (*store).register,
	"GET /subjects/{subject}/versions/{version}":              (*store).getVersion,
	"DELETE /subjects/{subject}/versions/{version}":           (*store).deleteVersion,
	"GET /subjects/{subject}/versions/{version}/schema":       (*store).getText,
	"GET /subjects/{subject}/versions/{version}/referencedby": (*store).listReferrers,

	"POST /compatibility/subjects/{subject}/versions":           (*store).checkCompatibility,
	"POST /compatibility/subjects/{subject}/versions/{version}": (*store).checkCompatibility,

	"GET /config":              (*store).getConfig,
	"GET /config/{subject}":    (*store).getConfig,
	"PUT /config":              (*store).putConfig,
	"PUT /config/{subject}":    (*store).putConfig,
	"DELETE /config":           (*store).deleteConfig,
	"DELETE /config/{subject}": (*store).deleteConfig,
	"GET /mode":                (*store).getMode,
	"GET /mode/{subject}":      (*store).getMode,
	"PUT /mode":                (*store).putMode,
	"PUT /mode/{subject}":      (*store).putMode,
	"DELETE /mode/{subject}":   (*store).deleteMode,
}

func (r *Registry) addRoutes() {
	for route, h := range routes {
		serve := func(w http.ResponseWriter, req *http.Request) { r.serve(w, req, route, h) }
		r.mux.HandleFunc(route, serve)
		if method, path, ok := strings.Cut(route, " "); ok {
			r.mux.HandleFunc(method+" /contexts/{context}"+path, serve)
		}
	}
}

func (r *Registry) serve(w http.ResponseWriter, req *http.Request, route string, h handler) {
	// The body is read first, as only then does net/http notice a client that hangs up.
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxRequestSize))
	if !r.admit(w, req, route) {
		return
	}
	var reply any
	if err == nil {
		reply, err = r.handle(h, &request{Request: req, query: req.URL.Query(), body: body})
	} else {
		err = refuse(413, "The request was cut, or is larger than %d bytes", maxRequestSize)
	}
	w.Header().Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		w.WriteHeader(refusal.status())
		reply = refusal
	}
	if text, ok := reply.(bareText); ok {
		_, _ = io.WriteString(w, string(text))
		return
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(reply)
}

func (r *Registry) handle(h handler, req *request) (any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return h(r.store, req)
}

// bareText is a reply that is sent as it is.
type bareText string

// A refusalError is an error reply.
type refusalError struct {
	Code    int    `json:"error_code"`
	Message string `json:"message"`
}

func refuse(code int, message string, args ...any) error {
	return &refusalError{Code: code, Message: fmt.Sprintf(message, args...)}
}

func (e *refusalError) Error() string { return e.Message }

// status is the first three digits of the code.
func (e *refusalError) status() int {
	if e.Code > 999 {
		return e.Code / 100
	}
	return e.Code
}

type request struct {
	*http.Request
	query url.Values
	body  []byte
}

// context is the one that the URL's prefix names.
func (r *request) context() string { return "." + strings.TrimPrefix(r.PathValue("context"), ".") }

func (r *request) subject() subject { return parseSubject(r.PathValue("subject"), r.context()) }

func (r *request) flag(name string) bool { return strings.EqualFold(r.query.Get(name), "true") }

func (r *request) decode(into any) error {
	if err := json.Unmarshal(r.body, into); err != nil {
		return refuse(400, "The request is not the JSON that this call takes: %v", err)
	}
	return nil
}

// version returns the number in the path, or [latest].
func (r *request) version() (int, error) {
	text := r.PathValue("version")
	if text == "latest" || text == "-1" {
		return latest, nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		return 0, refuse(42202, "Version %q is neither \"latest\" nor a number from 1 to 2^31-1", text)
	}
	return int(n), nil
}

// page returns the part of all that the request's offset and limit select. It is never nil.
func page[T any](r *request, all []T, defaultLimit int) []T {
	offset, _ := strconv.Atoi(r.query.Get("offset"))
	all = all[min(max(offset, 0), len(all)):]
	limit, err := strconv.Atoi(r.query.Get("limit"))
	if err != nil || limit < 0 {
		limit = cmp.Or(defaultLimit, len(all))
	}
	return append([]T{}, all[:min(limit, len(all))]...)
}

// A document is a schema as requests and replies spell it.
type document struct {
	Subject    string                     `json:"subject,omitempty"`
	Version    int                        `json:"version,omitempty"`
	ID         int32                      `json:"id,omitempty"`
	GUID       string                     `json:"guid,omitempty"`
	Type       registryclient.Type        `json:"schemaType,omitempty"`
	References []registryclient.Reference `json:"references,omitempty"`
	Metadata   *registryclient.Metadata   `json:"metadata,omitempty"`
	RuleSet    *registryclient.RuleSet    `json:"ruleSet,omitempty"`
	Text       string                     `json:"schema"`
	Deleted    bool                       `json:"deleted,omitempty"`
}
