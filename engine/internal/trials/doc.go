// Package trials has only tests, of the promises in docs/reliability.md that concern
// every format or step: killed runs, full disks, damaged files, absurd shapes and limits.
package trials
