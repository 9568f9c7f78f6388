PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE engines (id TEXT PRIMARY KEY, state TEXT NOT NULL);
INSERT INTO "engines" VALUES('tavily','{"current":"df7c86f5479eddbc173386fdd2b407ed","keys":{"50fe071181cd26ff1e12f3d9fd5b0d08":{"rests":{"all":{"kind":"quota","failed_at":1799200000.0,"until":1801440000.0,"try_at":1799545600.0,"repeats":0}},"usage":{"20824":{"search":3}},"sent":{"search":[1799200000.0]},"error":"quota (HTTP 432)"},"e88beee2ebe24ab8cbd3dc5e6d787a99":{"rests":{"all":{"kind":"auth","failed_at":1799200000.0,"until":1799200600.0,"try_at":1799545600.0,"repeats":0}},"usage":{"20824":{"search":1}},"sent":{"search":[1799200000.0]},"error":"auth (HTTP 401)"},"df7c86f5479eddbc173386fdd2b407ed":{"usage":{"20824":{"search":2}},"sent":{"search":[1799200000.0]}}},"health":{"search":{"latencies":[5,2,1,1]}},"error":"auth (HTTP 401)"}');
INSERT INTO "engines" VALUES('exa','{"keys":{"2f3c41147aab53e450dfb877b5a461b4":{"usage":{"20824":{"search":3}},"sent":{"search":[1799200000.0]}}},"health":{"search":{"failures":3,"rest_until":1799200015.0}},"error":"outage (HTTP 503)"}');
COMMIT;
