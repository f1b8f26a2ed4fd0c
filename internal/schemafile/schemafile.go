// Package schemafile loads a schema file of any format, by its extension,
// together with the files that it refers to.
package schemafile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/format"
	_ "github.com/magicbyte/magicbyte/internal/formats" // links every language
	"github.com/magicbyte/magicbyte/internal/textfile"
	"github.com/magicbyte/magicbyte/registryclient"
)

// maxFiles bounds how many files one schema may reach.
const maxFiles = 500

// A File is a parsed schema file.
type File struct {
	Path string
	// Source has the type, the text and every dependency. Its references have
	// names only, since subjects and versions are a registry's to give.
	Source  format.Source
	Schema  format.Schema
	Imports []Import // the direct ones
}

// An Import is a file under the name by which another refers to it.
type Import struct {
	Name string
	*File
}

// A Loader says where files are. With the zero value they are on disk, and a
// reference is looked for beside the file that makes it.
type Loader struct {
	FS      fs.FS             // nil means the disk
	Named   map[string]string // the file for a reference's name
	Include []string          // more directories to look in
	// Fallback is like Named, for the references that no directory supplies.
	Fallback map[string]string
}

// Load is [Loader.Load] on disk.
func Load(name string, include ...string) (*File, error) {
	return Loader{Include: include}.Load(name)
}

// Load reads and parses a file. Its errors start with the path of the file at fault.
func (l Loader) Load(name string) (*File, error) {
	if l.FS == nil {
		l.FS = textfile.Disk
	}
	name = path.Clean(filepath.ToSlash(name))
	t := typeOf(name)
	if t == "" {
		return nil, fmt.Errorf("%s: a schema file's name ends in .avsc (Avro), .json (JSON Schema) or .proto (Protobuf)", name)
	}
	j := job{Loader: l, root: name, language: t, files: map[string]*File{}, declared: map[string]string{}}
	return j.load(name)
}

var types = map[string]registryclient.Type{
	".avsc": registryclient.Avro, ".json": registryclient.JSON, ".proto": registryclient.Protobuf,
}

func typeOf(name string) registryclient.Type { return types[strings.ToLower(path.Ext(name))] }

// A job is the loading of one root file.
type job struct {
	Loader
	root     string
	language registryclient.Type
	files    map[string]*File  // nil while one is being loaded
	declared map[string]string // the names that neighbouring files declare
}

// load parses a file again and again, each time with the reference that the
// parser last missed. So the parser alone decides what a file refers to.
func (j *job) load(name string) (*File, error) {
	if f, seen := j.files[name]; f != nil {
		return f, nil
	} else if seen {
		return nil, fmt.Errorf("%s: its references lead back to it, and a registry cannot hold a cycle; put those types in one file", name)
	}
	if j.files[name] = nil; len(j.files) > maxFiles {
		return nil, fmt.Errorf("%s: it refers to more than %d files", j.root, maxFiles)
	}
	text, err := textfile.Read(j.FS, name)
	if err != nil {
		return nil, err
	}
	f := &File{Path: name, Source: format.Source{Schema: &registryclient.Schema{Type: j.language, Text: text}}}
	for {
		if f.Schema, err = format.Parse(f.Source); err == nil {
			j.files[name] = f
			return f, nil
		}
		missing, ok := errors.AsType[*format.MissingReferenceError](err)
		if !ok && j.language == registryclient.JSON && avroRecord.MatchString(text) {
			return nil, fmt.Errorf("%s: it looks like Avro, but .json means JSON Schema; name it .avsc", name)
		}
		if !ok {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if err := j.supply(f, missing); err != nil {
			return nil, err
		}
	}
}

var avroRecord = regexp.MustCompile(`"type"\s*:\s*"record"`)

// supply gives f the reference that it misses.
func (j *job) supply(f *File, missing *format.MissingReferenceError) error {
	name, location, err := j.find(f, missing.Name)
	if errors.Is(err, errNowhere) && j.language == registryclient.Avro { // it may be a slip for "string", so say where it stands
		where, _, _ := strings.Cut(missing.Error(), "; ")
		err = fmt.Errorf("%s: %w", where, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	if slices.ContainsFunc(f.Imports, func(i Import) bool { return i.Name == name }) {
		return fmt.Errorf("%s: %s does not supply %q", f.Path, location, missing.Name)
	}
	imported, err := j.load(location)
	if err != nil {
		return err
	}
	ref := registryclient.Reference{Name: name}
	f.Imports = append(f.Imports, Import{name, imported})
	f.Source.References = append(f.Source.References, ref)
	for _, dep := range append(slices.Clip(imported.Source.Deps), registryclient.Dependency{Reference: ref, Schema: imported.Source.Schema}) {
		i := slices.IndexFunc(f.Source.Deps, func(d registryclient.Dependency) bool { return d.Name == dep.Name })
		if i < 0 {
			f.Source.Deps = append(f.Source.Deps, dep)
		} else if f.Source.Deps[i].Schema.Text != dep.Schema.Text {
			return fmt.Errorf("%s: it reaches two different files by the name %q; rename one", f.Path, dep.Name)
		}
	}
	return nil
}
