package recording

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"example.com/vmdbg/vm/classpath"
	"example.com/vmdbg/vm/launch"
)

// notRecorded are the fields of launch.Program that the recorded run does not depend on.
var notRecorded = []string{"Encoding", "Script", "JDWP", "Notes"}

// fill gives every part of a value a content of its own.
func fill(t *testing.T, v reflect.Value, count *int) {
	*count++
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(*count))
	case v.CanUint():
		v.SetUint(uint64(*count))
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("é\"\n", *count))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), count)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0), count)
	case v.Kind() == reflect.Map:
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(t, key, count)
		fill(t, element, count)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, element)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i), count)
		}
	default:
		t.Fatalf("a %v cannot be recorded", v.Type())
	}
}

func TestTheHeaderKeepsEveryFieldOfAProgram(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[launch.Program]()) {
		if slices.Contains(notRecorded, field.Name) {
			continue
		}
		want := &launch.Program{JDK: &classpath.JDK{}}
		fill(t, reflect.ValueOf(want).Elem().FieldByIndex(field.Index), new(int))
		text, err := json.Marshal(commandLineOf(want))
		if err != nil {
			t.Fatal(err)
		}
		var stored commandLine
		if err := json.Unmarshal(text, &stored); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(stored.program(), want) {
			t.Errorf("launch.Program.%s is lost in %s: add it to commandLine, or to notRecorded", field.Name, text)
		}
	}
}

func TestAVersion1HeaderMeansWhatItDid(t *testing.T) {
	const text = `{"JDK":{"Home":"/jdk","Release":21,"Version":"21.0.10"},"Mode":2,"Main":"app.jar","Args":["a b"],
		"ClassPath":"app.jar","BootPath":"boot","Patches":{"app":"patch"},"Properties":[{"Key":"k","Value":"v"}],
		"Assertions":[{"Name":"p","Package":true,"Enabled":true}],"UserAssertions":true,"SystemAssertions":true,"Preview":true,
		"Seed":0,"MaxHeap":1024,"StackSize":512,"Execution":1,"Processors":3,"ExitOnOutOfMemory":true,"PlainNullMessages":true,
		"VMArguments":["-ea"],"SourceDirs":["src"],"Notes":["Picked up"]}`
	want := &launch.Program{
		JDK: &classpath.JDK{Home: "/jdk", Release: 21, Version: "21.0.10"}, Mode: launch.Jar, Main: "app.jar", Args: []string{"a b"},
		ClassPath: "app.jar", BootPath: "boot", Patches: map[string]string{"app": "patch"}, Properties: []launch.Property{{Key: "k", Value: "v"}},
		Assertions: []launch.Assertion{{Name: "p", Package: true, Enabled: true}}, UserAssertions: true, SystemAssertions: true, Preview: true,
		Seed: new(uint64), MaxHeap: 1024, StackSize: 512, Execution: launch.InterpretOnly, Processors: 3, ExitOnOutOfMemory: true, PlainNullMessages: true,
		VMArguments: []string{"-ea"}, SourceDirs: []string{"src"},
	}
	var stored commandLine
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		t.Fatal(err)
	}
	if got := stored.program(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if launch.Class != 1 || launch.Module != 3 || launch.Mixed != 0 || launch.CompileAlways != 2 {
		t.Error("the numbers of the modes are stored in recordings, and have changed")
	}
}
