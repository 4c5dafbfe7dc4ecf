package decode

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/kubectl-nodefit/internal/snapshot"
)

// unread are the types of the bulky fields that the builder never reads,
// unless the object runs a component. JSON and protobuf both pass over them.
var unread = []unreadType{
	unreadOf[[]metav1.ManagedFieldsEntry](),
	unreadOf[[]corev1.EnvVar](),
	unreadOf[[]corev1.EnvFromSource](),
	unreadOf[[]corev1.VolumeMount](),
	unreadOf[[]corev1.VolumeMountStatus](),
	unreadOf[[]corev1.ContainerResizePolicy](),
	unreadOf[[]corev1.EphemeralContainer](),
	unreadOf[[]corev1.HostIP](),
	unreadOf[[]corev1.PodIP](),
	unreadOf[*corev1.Probe](),
	unreadOf[*corev1.Lifecycle](),
	unreadOf[*corev1.SecurityContext](),
	unreadOf[*corev1.PodSecurityContext](),
	unreadOf[*corev1.ContainerUser](),
	unreadOf[*corev1.ProjectedVolumeSource](),
	unreadOf[*corev1.DownwardAPIVolumeSource](),
	unreadOf[*corev1.SecretVolumeSource](),
}

type unreadType struct {
	field    reflect.Type
	skipJSON *json.Unmarshalers
}

func unreadOf[T any]() unreadType {
	return unreadType{
		field: reflect.TypeFor[T](),
		skipJSON: json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *T) error {
			_, err := decoder.ReadValue()
			return err
		}),
	}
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
