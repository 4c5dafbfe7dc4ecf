package lab

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// User is a name that the API server knows.
type User string

// Admin may do anything. The others may do nothing until they are granted a role.
const (
	Admin User = "admin"
	Alice User = "alice"
	Bob   User = "bob"
	Carol User = "carol"
)

const tokenFile = "tokens.csv"

func (c *Cluster) writeTokens() error {
	c.tokens = map[User]string{}
	var lines strings.Builder
	for _, user := range []User{Admin, Alice, Bob, Carol} {
		group := "users"
		if user == Admin {
			group = "system:masters"
		}
		c.tokens[user] = rand.Text()
		fmt.Fprintf(&lines, "%s,%s,%s,%s\n", c.tokens[user], user, user, group)
	}
	return os.WriteFile(c.path(tokenFile), []byte(lines.String()), 0o600)
}

// Grant gives the user the rules in the whole cluster, and returns once they are in force.
// The first rule must name a resource.
func (c *Cluster) Grant(ctx context.Context, user User, rules []rbacv1.PolicyRule) error {
	meta := metav1.ObjectMeta{GenerateName: string(user) + "-"}
	role, err := c.Client.RbacV1().ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: string(user)}},
	}
	if _, err := c.Client.RbacV1().ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{}); err != nil {
		return err
	}
	// The authorizer reads a cache, which lags the writes above.
	return c.WaitFor(ctx, func(ctx context.Context) error { return c.allows(ctx, user, rules[0]) })
}

func (c *Cluster) allows(ctx context.Context, user User, rule rbacv1.PolicyRule) error {
	action := &authorizationv1.ResourceAttributes{Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}
	review, err := c.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{
		Spec: authorizationv1.SubjectAccessReviewSpec{User: string(user), ResourceAttributes: action},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	if !review.Status.Allowed {
		return fmt.Errorf("%s may not %s %s", user, action.Verb, action.Resource)
	}
	return nil
}
