package schemafile

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/registryclient"
)

// find returns the name of the reference that f misses, and its file.
func (j *job) find(f *File, missing string) (name, location string, err error) {
	if location, ok := j.Named[missing]; ok {
		return missing, location, nil
	}
	dirs := j.directories(f)
	for _, dir := range dirs {
		location := path.Join(dir, missing)
		if j.language == registryclient.Avro {
			location += ".avsc"
		}
		if _, err := fs.Stat(j.FS, location); err == nil {
			return missing, location, nil
		}
	}
	return "", "", fmt.Errorf("it refers to %q, which is in no file of %s", missing, strings.Join(dirs, ", "))
}

func (j *job) directories(f *File) []string {
	dirs := []string{path.Dir(f.Path)}
	for _, dir := range append([]string{path.Dir(j.root)}, j.Include...) {
		if dir = path.Clean(filepath.ToSlash(dir)); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
