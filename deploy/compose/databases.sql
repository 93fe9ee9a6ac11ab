-- psql runs this on PostgreSQL's first start. Each program gets a role that
-- owns only its own databases.
\set bdx `cat /run/secrets/bdx-password`
\set temporal `cat /run/secrets/temporal-password`

CREATE ROLE bdx LOGIN PASSWORD :'bdx';
CREATE DATABASE bdx OWNER bdx;

CREATE ROLE temporal LOGIN PASSWORD :'temporal';
CREATE DATABASE temporal OWNER temporal;
CREATE DATABASE temporal_visibility OWNER temporal;
