package decode

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

var (
	// lenient accepts what the API server's decoder accepts.
	lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	// lean passes over the bulk that the builder never reads.
	lean = json.JoinOptions(lenient, json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalTime),
		skip[[]metav1.ManagedFieldsEntry](), skip[[]corev1.EnvVar](), skip[[]corev1.EnvFromSource](),
		skip[[]corev1.VolumeMount](), skip[[]corev1.VolumeMountStatus](), skip[corev1.Probe](), skip[corev1.Lifecycle](),
		skip[corev1.SecurityContext](), skip[corev1.PodSecurityContext](), skip[corev1.ProjectedVolumeSource](),
	)))
)

func skip[T any]() *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *T) error {
		_, err := decoder.ReadValue()
		return err
	})
}

// unmarshalTime spares the second JSON decoder that metav1.Time starts for each value.
func unmarshalTime(decoder *jsontext.Decoder, t *metav1.Time) error {
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	var parsed time.Time
	if parsed.UnmarshalJSON(value) != nil {
		return t.UnmarshalJSON(value)
	}
	t.Time = parsed
	return nil
}

func addJSON(b *snapshot.Builder, kind *snapshot.Kind, data []byte) error {
	object := kind.New()
	err := json.Unmarshal(data, object, lean)
	if err == nil && runsComponent(object) {
		object = kind.New()
		err = json.Unmarshal(data, object, lenient)
	}
	if err != nil {
		return fmt.Errorf("%s %s", label(kind, object), wrongField(err))
	}
	if object.GetName() == "" && object.GetGenerateName() == "" {
		return fmt.Errorf("the %s has no metadata.name", kind.Kind)
	}
	b.Add(kind, object)
	return nil
}

// runsComponent reports whether the builder will want a container's flags and variables.
func runsComponent(object metav1.Object) bool {
	spec := podSpecOf(object)
	if spec == nil {
		return false
	}
	for i := range spec.Containers {
		if snapshot.ComponentOf(spec.Containers[i].Name, spec.Containers[i].Image) != "" {
			return true
		}
	}
	return false
}

func podSpecOf(object metav1.Object) *corev1.PodSpec {
	switch o := object.(type) {
	case *corev1.Pod:
		return &o.Spec
	case *appsv1.Deployment:
		return &o.Spec.Template.Spec
	case *appsv1.ReplicaSet:
		return &o.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return &o.Spec.Template.Spec
	case *appsv1.DaemonSet:
		return &o.Spec.Template.Spec
	case *batchv1.Job:
		return &o.Spec.Template.Spec
	case *batchv1.CronJob:
		return &o.Spec.JobTemplate.Spec.Template.Spec
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			return &o.Spec.Template.Spec
		}
	}
	return nil
}

// label names an object as far as it was decoded.
func label(kind *snapshot.Kind, object metav1.Object) string {
	if object.GetName() == "" {
		return "the " + kind.Kind
	}
	return kind.Kind + " " + snapshot.Ref{Namespace: object.GetNamespace(), Name: object.GetName()}.Key()
}

// wrongField names the field but not its value, which may be a secret.
func wrongField(err error) string {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return "is malformed: " + err.Error()
	}
	var path strings.Builder
	for token := range semantic.JSONPointer.Tokens() {
		if strings.Trim(token, "0123456789") == "" {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	found := map[jsontext.Kind]string{'"': "string", '0': "number", 't': "boolean", 'f': "boolean", '{': "map", '[': "list"}[semantic.JSONKind]
	return fmt.Sprintf("has an invalid %s at %s", cmp.Or(found, "value"), cmp.Or(strings.TrimPrefix(path.String(), "."), "its top"))
}
