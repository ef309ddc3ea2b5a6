"""The data contract and everything that produces one."""
