package codec

import (
	"reflect"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// A layout says where the fields of a generated struct lie. Only structs of the
// open API have one: their fields are exported, with tags that give the numbers.
type layout struct {
	plan  *plan
	typ   reflect.Type
	slots []slot // by tag
}

// A slot is how to store the value that follows one tag.
type slot struct {
	store  store
	shape  shape
	offset uintptr
	inner  *layout
	// For a member of a oneof: the struct that wraps its value, and a nil
	// pointer to such a struct in the oneof's interface type.
	wrapper reflect.Type
	empty   interfaceWords
}

type store uint8

const (
	storeByRuntime store = iota // most maps, a group, an extension, or a field that is unknown or wrongly encoded
	storeBool
	storeVarint32
	storeVarint64
	storeZigzag32
	storeZigzag64
	storeFixed32
	storeFixed64
	storeString
	storeBytes
	storeMessage
	storeTextEntry // of a map from strings to strings
	storePacked
)

type shape uint8

const (
	shapeValue shape = iota
	shapePointer
	shapeList
	shapeMember
)

var stores = map[protoreflect.Kind]store{
	protoreflect.BoolKind:  storeBool,
	protoreflect.Int32Kind: storeVarint32, protoreflect.Uint32Kind: storeVarint32, protoreflect.EnumKind: storeVarint32,
	protoreflect.Int64Kind: storeVarint64, protoreflect.Uint64Kind: storeVarint64,
	protoreflect.Sint32Kind: storeZigzag32, protoreflect.Sint64Kind: storeZigzag64,
	protoreflect.Fixed32Kind: storeFixed32, protoreflect.Sfixed32Kind: storeFixed32, protoreflect.FloatKind: storeFixed32,
	protoreflect.Fixed64Kind: storeFixed64, protoreflect.Sfixed64Kind: storeFixed64, protoreflect.DoubleKind: storeFixed64,
	protoreflect.StringKind: storeString, protoreflect.BytesKind: storeBytes, protoreflect.MessageKind: storeMessage,
}

// layouts makes each type's layout once.
type layouts struct {
	planner planner
	made    map[reflect.Type]*layout
}

// layoutOf returns nil for any type but a generated struct of the open API.
func layoutOf(t reflect.Type) *layout {
	return (&layouts{made: map[reflect.Type]*layout{}}).of(t)
}

func (ls *layouts) of(t reflect.Type) *layout {
	if l := ls.made[t]; l != nil || !isOpenStruct(t) {
		return l
	}
	desc := newMessage(t).Descriptor()
	l := &layout{typ: t, plan: ls.planner.plan(desc, desc)}
	l.slots = make([]slot, len(l.plan.steps))
	ls.made[t] = l
	for goField := range t.Fields() {
		if oneof := desc.Oneofs().ByName(protoreflect.Name(goField.Tag.Get("protobuf_oneof"))); oneof != nil {
			for f := range schema.All(oneof.Fields()) {
				ls.addMember(l, f, goField)
			}
		} else if f := desc.Fields().ByNumber(numberOf(goField)); f != nil && !f.IsMap() {
			ls.addField(l, f, goField)
		} else if f != nil && f.Number() < denseNumbers && goField.Type == reflect.TypeFor[map[string]string]() {
			l.slots[protowire.EncodeTag(f.Number(), protowire.BytesType)] = slot{store: storeTextEntry, offset: goField.Offset}
		}
	}
	return l
}

func isOpenStruct(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() == 0 || !reflect.PointerTo(t).Implements(reflect.TypeFor[proto.Message]()) {
		return false
	}
	first := t.Field(0)
	api := first.Tag.Get("protogen") // older generators write no such tag
	return first.Name == "state" && first.Type.Name() == "MessageState" && (api == "" || api == "open.v1")
}

func newMessage(t reflect.Type) protoreflect.Message {
	return reflect.New(t).Interface().(proto.Message).ProtoReflect()
}

// numberOf reads a tag such as `protobuf:"varint,2,opt"`. It returns 0 if there is none.
func numberOf(goField reflect.StructField) protowire.Number {
	_, rest, _ := strings.Cut(goField.Tag.Get("protobuf"), ",")
	digits, _, _ := strings.Cut(rest, ",")
	n, _ := strconv.ParseInt(digits, 10, 32)
	return protowire.Number(n)
}

func (ls *layouts) addField(l *layout, f protoreflect.FieldDescriptor, goField reflect.StructField) {
	s, value := slot{offset: goField.Offset}, goField.Type
	if f.IsList() {
		s.shape, value = shapeList, value.Elem()
	} else if value.Kind() == reflect.Pointer && f.Message() == nil {
		s.shape, value = shapePointer, value.Elem()
	}
	ls.add(l, f, s, value)
}

// addMember learns a member's wrapper type by having the runtime set the member.
func (ls *layouts) addMember(l *layout, f protoreflect.FieldDescriptor, goField reflect.StructField) {
	m := newMessage(l.typ)
	m.Set(f, m.NewField(f))
	oneof := reflect.ValueOf(m.Interface()).Elem().FieldByIndex(goField.Index)
	wrapper := oneof.Elem().Type().Elem()
	if wrapper.NumField() == 1 {
		ls.add(l, f, slot{offset: goField.Offset, shape: shapeMember, wrapper: wrapper, empty: emptied(oneof)}, wrapper.Field(0).Type)
	}
}

// add leaves a field to the runtime unless value is the Go type that its store writes.
func (ls *layouts) add(l *layout, f protoreflect.FieldDescriptor, s slot, value reflect.Type) {
	if s.store = stores[f.Kind()]; s.store == storeMessage && value.Kind() == reflect.Pointer {
		s.inner = ls.of(value.Elem())
	}
	if f.Number() >= denseNumbers || !s.fits(value) {
		return
	}
	own := wireType(f.Kind())
	l.slots[protowire.EncodeTag(f.Number(), own)] = s
	if f.IsList() && own != protowire.BytesType {
		l.slots[protowire.EncodeTag(f.Number(), protowire.BytesType)] = slot{store: storePacked, offset: s.offset}
	}
}

func (s *slot) fits(value reflect.Type) bool {
	switch value.Kind() {
	case reflect.Bool:
		return s.store == storeBool
	case reflect.Int32, reflect.Uint32, reflect.Float32:
		return s.store == storeVarint32 || s.store == storeZigzag32 || s.store == storeFixed32
	case reflect.Int64, reflect.Uint64, reflect.Float64:
		return s.store == storeVarint64 || s.store == storeZigzag64 || s.store == storeFixed64
	case reflect.String:
		return s.store == storeString
	case reflect.Slice:
		return s.store == storeBytes && value == reflect.TypeFor[[]byte]()
	}
	return s.inner != nil
}
