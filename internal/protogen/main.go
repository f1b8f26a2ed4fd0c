// Protogen generates the Go code of this module's test and example .proto
// files, so that regenerating needs no tool but Go.
//
// Each argument is a file in the current directory. With -vt it generates
// vtprotobuf's methods in place of the messages.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	vt := flag.Bool("vt", false, "generate vtprotobuf's methods")
	flag.Parse()
	plugin, parameter := "google.golang.org/protobuf/cmd/protoc-gen-go", "paths=source_relative"
	if *vt {
		// Later versions' output imports vtprotobuf, which would put it in go.mod.
		plugin = "github.com/planetscale/vtprotobuf/cmd/protoc-gen-go-vtproto@v0.5.0"
		parameter += ",features=marshal+unmarshal+size"
	}
	if err := generate(plugin, parameter, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func generate(plugin, parameter string, paths []string) error {
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{})}
	files, err := compiler.Compile(context.Background(), paths...)
	if err != nil {
		return err
	}
	request := &pluginpb.CodeGeneratorRequest{FileToGenerate: paths, Parameter: &parameter}
	seen := map[string]bool{}
	for _, file := range files {
		addFile(request, file, seen)
	}
	response, err := run(plugin, request)
	if err != nil {
		return err
	}
	for _, file := range response.GetFile() {
		if err := os.WriteFile(file.GetName(), []byte(file.GetContent()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// addFile adds a file after its imports, as plugins need.
func addFile(request *pluginpb.CodeGeneratorRequest, file protoreflect.FileDescriptor, seen map[string]bool) {
	if seen[file.Path()] {
		return
	}
	seen[file.Path()] = true
	for i := range file.Imports().Len() {
		addFile(request, file.Imports().Get(i), seen)
	}
	request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(file))
}

func run(plugin string, request *pluginpb.CodeGeneratorRequest) (*pluginpb.CodeGeneratorResponse, error) {
	input, err := proto.Marshal(request)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("go", "run", plugin)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	response := &pluginpb.CodeGeneratorResponse{}
	if err := proto.Unmarshal(output, response); err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, errors.New(response.GetError())
	}
	return response, nil
}
