"""What the doors call. Each computes outside any transaction, then writes in a short one."""
