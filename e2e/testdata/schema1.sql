-- A database with migration 0001 alone, as the binary of commit 2042548 wrote it. Do not edit it.
--
-- That binary's "serve" ran against its own simulator, with CONSOLE_SECRET_KEY="the tests' own secret key"
-- and sessions that last 100 years. anna signed in through decs3o and then:
--   1. rebooted web-01 with the Idempotency-Key "nightly", and revealed its password;
--   2. paused web-02 twice, so that the second job failed;
--   3. resized web-01 to one vCPU, and queued its renaming behind that.
-- The console was killed with SIGKILL while the VM shut down. This is the output of "sqlite3 console.db .dump".
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO goose_db_version VALUES(1,0,1,'2026-12-25 21:21:56');
INSERT INTO goose_db_version VALUES(2,1,1,'2026-12-25 21:21:56');
CREATE TABLE key_check (sealed BLOB NOT NULL);
INSERT INTO key_check VALUES(X'b8e8e7bacb85fd86a4dc4bf715045990afed8816adc01a467ef950e0');
CREATE TABLE credentials (
    id     TEXT PRIMARY KEY,
    sealed BLOB NOT NULL
);
INSERT INTO credentials VALUES('QVTDTMCFRKEG57OEI4MH2SIUFS',X'9c385de15a1fc8e2b6dd4c51c070f91295071cd4a287fedd68039653d4b67e594c6d46561b8e8a1d7108f12df9bf308a4a1269ed417a639519bfd34000a429619123a4cad499ca40c58bec56306044d97645f0df94fa9fadaa9e6fdbcebe48516ab379cec72ad33cf3b95894da70c2fb2558a4acd85d275b1b057fe8c202991875bf91e0af96ce813da648586db20bd97fb81de38383675737a44f5f3b2e7a707d69805c1e0c0c782c551dff4994a3fd93e3e005b7d2bea8c6b7d1fa744089d01440c1e9bd9e9f752f71a7163bca1f478ced892be28fa2423d1f1b8f2858885b369ea0bcdb15c09b466a62cf6857fae10cb492b8d2948b65ed9815ca9531eea82ac25dae32878cab40c4fc4d2233d57d12c2b848d86de991cc8099537fc73c41d7fbe31d5bac8e5ff6632cd2ca8e48dc97c0e1bec909ab863fb8903dc1af42958876125ad6ee077f6c173f67ff7def584749b208ce1b8d465a5bc861bf2020220c485cfa44f897a8cbca5b9fc5ed1a012887d5434b32922b16fc484d4df7d13687306a84e1cae7649ad9cb41cef70b630c6e7582ec1aab0cab00b0a7d28f144cc958c9214d8bfe65d34ecd6b6b6793dc0c4e25a066f4288b453a1bdd554b62e28cf60ee28e8de4d55591605b261b75b01ebbe82ae124fd20c7f8a1c9c424ffeb54cfd0a855a2c922e47bd422640d14de13aa518c3b8b202807e3deb22fafdc653db8f16ddcd2262e27d8168ea3e94185af446f5019d5df25d5fcc11398d70ae92a7b2f0c85c5c76b96a2bdfadd29b218fea2834600');
CREATE TABLE sessions (
    id_hash       TEXT PRIMARY KEY,
    credential_id TEXT REFERENCES credentials (id),
    sealed        BLOB NOT NULL,
    idle_until    BIGINT NOT NULL,
    expires_at    BIGINT NOT NULL
);
INSERT INTO sessions VALUES('e5fcc4444df98f90bab8a02e30371c244c4ede86ddeaa1f4079275f3293e1a31','QVTDTMCFRKEG57OEI4MH2SIUFS',X'4e8154d32a591683521918116a41746fc235324e7501c59e870ef6c5808e14530f9de32328b64301e07866dc5e6e5d95a189',4951833722031,4951833722031);
CREATE TABLE jobs (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    id              TEXT NOT NULL UNIQUE,
    owner           TEXT NOT NULL,
    parent_id       TEXT REFERENCES jobs (id) ON DELETE CASCADE,
    children        INTEGER NOT NULL,
    idempotency_key TEXT,
    request_digest  TEXT NOT NULL,
    kind            TEXT NOT NULL,
    resource_id     TEXT NOT NULL,
    subject         TEXT NOT NULL, -- in lower case, for searching
    state           TEXT NOT NULL,
    body            TEXT NOT NULL,
    sealed          BLOB,
    credential_id   TEXT REFERENCES credentials (id),
    position        BIGINT NOT NULL DEFAULT 0, -- in the queue; 0 for a job that holds no place
    epoch           BIGINT NOT NULL DEFAULT 0,
    worker          TEXT NOT NULL DEFAULT '',
    lease_until     BIGINT NOT NULL DEFAULT 0,
    updated_at      BIGINT NOT NULL,
    UNIQUE (owner, idempotency_key)
);
INSERT INTO jobs VALUES(1,'bf6k5bkcwfqvewv5','anna@decs3o',NULL,0,'nightly','5d22bfb63c60fd0293c18e85bfc0c574','vms','101','web-01','succeeded','{"id":"bf6k5bkcwfqvewv5","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"reboot","title":{"key":"Reboot"},"subject":"web-01","resources":["vms/101"],"state":"succeeded","steps":[{"title":{"key":"Ask the guest to restart"},"impact":"downtime","endpoint":"cloudapi/compute/reboot","state":"done","startedAt":"2026-12-25T21:22:02.267961942Z","sentAt":"2026-12-25T21:22:02.268278864Z","endedAt":"2026-12-25T21:22:02.29839578Z"}],"frozen":true,"createdAt":"2026-12-25T21:22:02.142935793Z","updatedAt":"2026-12-25T21:22:02.298396521Z","endedAt":"2026-12-25T21:22:02.298396431Z"}',NULL,NULL,0,1,'QDWTD4WC3K2VFPTDXZLVBYYNMR',1798233727185,1798233722298);
INSERT INTO jobs VALUES(2,'cxjkmmmb7lu64oja','anna@decs3o',NULL,0,NULL,'dfd7e779307e5f61b0db9d2fa604ab28','vms','102','web-02','succeeded','{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"succeeded","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"done","startedAt":"2026-12-25T21:22:02.506072477Z","sentAt":"2026-12-25T21:22:02.513738495Z","endedAt":"2026-12-25T21:22:04.689876283Z","provable":true}],"frozen":true,"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:04.689876643Z","endedAt":"2026-12-25T21:22:04.689876563Z"}',NULL,NULL,0,1,'QDWTD4WC3K2VFPTDXZLVBYYNMR',1798233729082,1798233724690);
INSERT INTO jobs VALUES(3,'u64tommx3d4lnzl2','anna@decs3o',NULL,0,NULL,'dfd7e779307e5f61b0db9d2fa604ab28','vms','102','web-02','failed','{"id":"u64tommx3d4lnzl2","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"failed","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"skipped"}],"failure":{"message":{"key":"It is paused. Resume it first."}},"ending":"failed","createdAt":"2026-12-25T21:22:02.467773304Z","updatedAt":"2026-12-25T21:22:04.747493864Z","endedAt":"2026-12-25T21:22:04.747493614Z"}',X'2bf7d14ab5d851d5e2416840cc901a2bb757d0c4b6ecaedff4e1a11c9536897809cde9f80c50c5b68dff0182cbd09132c3b8c8a054144576fff3879a07c97b46d9c5568ba6feffe0151e5e11746a8aa165799f4558a231ca984b4d1bc3626139ad3cfe4d69612793d2277b269a3ef5e68d387a213898778c9b38268fef80eba873d4c64cb5940c7a6ffc8dc5d8d1a3c2858aca6268bc3edd6300bd9b0e8647a30a98e8b0ce45cff8e0ef68345efd3ab8f8e6580b1a9f659f4e88cff1e40970b3a26c2386204982296913a216b5d91b22a182c1cf30fdd7b2c3ecde99abd8f13c74e8d5641778260f4a6cd32adf95ee1043ed0d7a472977347d850c97018e466c0ccbf7a4e4e35a139757f42318f6f7218ac5f2992f79bc599a9ca9428c0a173e4bb18c9843d62b6ec72945600b89daf37a7162ecbe',NULL,0,1,'QDWTD4WC3K2VFPTDXZLVBYYNMR',1798233729703,1798233724747);
INSERT INTO jobs VALUES(4,'fueq5umhluo6cwz3','anna@decs3o',NULL,0,NULL,'de42b7457fb8bd7208a7125165118de9','vms','101','web-01','running','{"id":"fueq5umhluo6cwz3","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"resize","title":{"key":"Resize"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Shut the VM down"},"impact":"downtime","endpoint":"cloudapi/compute/stop","state":"waiting","startedAt":"2026-12-25T21:22:04.98633631Z","sentAt":"2026-12-25T21:22:04.99068303Z","provable":true},{"title":{"key":"Resize the VM"},"changes":[{"label":"vCPUs","before":{"text":"2"},"after":{"text":"1"}}],"endpoint":"cloudapi/compute/resize","state":"pending"},{"title":{"key":"Start the VM"},"when":"always","endpoint":"cloudapi/compute/start","state":"pending"}],"frozen":true,"createdAt":"2026-12-25T21:22:04.832448437Z","updatedAt":"2026-12-25T21:22:05.03044926Z"}',X'8b2543b492d16449aaddee210078365252786a7a4473ab159307961571a52d8e240505ede19e3a4163ecd7ff3e57fe84b38a92f5d66e89097abd0288e9d3200363693d5a2ed84c61dd9b81629e83b1e0c5991317851aa1f9def189da30743deace62ecb1c0445c20fbb03a6e25f6f088ee8133efbe112c0243c3460ab192225e1a1ff63dda0ecd5f73e74158950559eb420793613d5c9e5bd284de2d3eb1a4d0fb9712f4f46f8209aacb238717ce03aaa08b4fdbe5b83c2143aed932678c685e7d4f08c5410dc7e821364f947baf73ae5e52e8be85b25fda299fc0e35f9334463a0b4cacf4600874b66af98dbf29da630fd8e29177847aca23241f24ac50f125ef1c69e9cf5d9a2f3d65151feb3363edfe3a61331cc4dc938cb81abbf6b207de7e3488fae935cb5b3511f417631633b8a59524f3d46b0acab328f72e7b8ba82ebae9be52cbc6abec61387fe6715aa41dea4e73b001a6f1a9fc656f2fd12dbe8987862450feadc701fceaceeab8e05bb066e4938bec9a81717166b573cc4b12a7999146f152808b2ae9c574366eff76244d41cbf08ba6a7772a551afc408bb6b7e0e18a32d63568475faf0d938a63bb2d6be6da38066cb2d3301f8e54d5c975786f75eccdcaaa5f8b954868c0518e4adc1099beb1fe950216e50edc9d4ee468755cae6073bc985b549381cbddb8405d231bfc7d08591bdf41c464e3fe088f4bd1a77ad68826b415bb73b3bef482b78fc17de26dc4c4935d7d2a52ceca0a9c9cc4cd41f899bb4368f6579a4a301a238b7987b7c9d5fc21e39aa42b511f488c4814757bb48102b0d19be6d128a4bfea97667a9ac5a21af97bf13a5434af02d8918880de6aa05f80f091dd6aa148d992c07b791c194a054fb37768f25513d799dc2dc474ea0461b76a311f040439150adc705aae8b5decfd06bffe3e5ae40c421bc0fc2998581a3019276dde77351d1dc32a8d4fc98d8120193a6f986c915fbaa9e4059a0e88832ead7f4134ad348c6ca8b7855ba82d439c5dcbc255c6fcd3acbe140061c70fd060d099cdba5fdbe1c9335f6a4b2c8720e9f3e63a85532c243a38f214d16d075949fb9bd505e319866aea3d8f52f70b8dbddf264179d893c5c139be5b6cbc798205959d308207b5decde526b68fe3ba615636410f90bc67c09c6144333c6155de132da162afac2c399a22857b5fb77733aa17e9f91ede2d9050818ec36fe27cb98de090ceb79ac77783c44c9b203084aa4a9ef90e82f1f10d761b81ef780be2e4b45ab077a4','QVTDTMCFRKEG57OEI4MH2SIUFS',15,1,'QDWTD4WC3K2VFPTDXZLVBYYNMR',1798233729839,1798233725030);
INSERT INTO jobs VALUES(5,'rdvyedbrg6fm6wbf','anna@decs3o',NULL,0,NULL,'61ae36c6583e6733fdae97713e8da791','vms','101','web-01','queued','{"id":"rdvyedbrg6fm6wbf","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"rename","title":{"key":"Rename"},"subject":"web-01","resources":["vms/101"],"state":"queued","steps":[{"title":{"key":"Update the VM"},"changes":[{"label":"Name","before":{"text":"web-01"},"after":{"text":"витрина-01"}}],"endpoint":"cloudapi/compute/update","state":"pending"}],"createdAt":"2026-12-25T21:22:04.898519651Z","updatedAt":"2026-12-25T21:22:04.898833338Z"}',X'21120797e505c821d29e70a36fd89938479bc345ec8dcb09ee255ddef5e6ea27e413c71b70700cae0c3e5ec35d243d7f036797eff8855e60c05d68b941331672a95c33fe885c41fa21204f0d54594f1707e556440a437dff15db15c0ea9075120dfeca3ca942e4de704c7f5e56c07bd30136f1d0e2709916f6c8bd61dfc229e25c5f8ed8ee177ef8941f795ee804e559776a34fd2e57aaa967fd27737d7fdefc9127f37d52d4e42d91f05e1e9e6875d36046a1317f21502526f4f916ff12630574b0ccb14be1d5b36cc2306fc49a1af9714ea485b0a32f6f8ec1747957ecbab5db967dd504a728459cf29b5b66b8c83871ee1e92ad3164b1de8d66d5ff408863abb4165e1ffb4608bbe6e66638a04a9260c9057848b74e0219b5c7c0334bd77280df63b2c9f606a24d49b5559a8b77506448e2f3afe81793bb8d93035a6d361f1af7a882cc8296a4312b4781571096fa496429aeeb4a3064369ca9279ec561135bed5a8cbfc94fd02789a3a82bc56cf654c6d7554cff28cf68df0c2323dcd5aa23651eda7514e788c09637c9f7c9a3c445d35814717f47fa232bc40bc40cd5b39e391b42d02ec2cc1f8e8f8173c0a5a9eaed7df4cea2ec0c0fa08012149f635d5205be6b14841348930a86d41a64cf7b6d6cd26acef1b6a24587b0991c69332d3f7ae9f1d6ba7ae2cabc8e5be4c24e8174a28052031f5f8b0cf8ec60fc0ee2f51127b196b031a1df809a3c691a9c9eddb8c12065b062017d8265a7e375dc5c48ce144a7f2ca8209b1a7f78c9f7a4705142650ac7b56851351f896a58812a82e119e646c21b96cc1794706ad2d3e96d76a441d0de79939430db61af81d86e57e97fa256fae0b1daef8d63f71f6a3640bea614e3732bfa70de9f8f','QVTDTMCFRKEG57OEI4MH2SIUFS',17,0,'',0,1798233724899);
CREATE TABLE queue (
    job_id   TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    resource TEXT NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (job_id, resource)
);
INSERT INTO queue VALUES('fueq5umhluo6cwz3','vms/101',15);
INSERT INTO queue VALUES('rdvyedbrg6fm6wbf','vms/101',17);
CREATE TABLE events (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    at    BIGINT NOT NULL,
    body  TEXT NOT NULL
);
INSERT INTO events VALUES(1,'anna@decs3o',1798233722160,'{"id":"bf6k5bkcwfqvewv5","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"reboot","title":{"key":"Reboot"},"subject":"web-01","resources":["vms/101"],"state":"queued","steps":[{"title":{"key":"Ask the guest to restart"},"impact":"downtime","endpoint":"cloudapi/compute/reboot","state":"pending"}],"createdAt":"2026-12-25T21:22:02.142935793Z","updatedAt":"2026-12-25T21:22:02.15062094Z"}');
INSERT INTO events VALUES(2,'anna@decs3o',1798233722185,'{"id":"bf6k5bkcwfqvewv5","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"reboot","title":{"key":"Reboot"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Ask the guest to restart"},"impact":"downtime","endpoint":"cloudapi/compute/reboot","state":"pending"}],"createdAt":"2026-12-25T21:22:02.142935793Z","updatedAt":"2026-12-25T21:22:02.185285194Z"}');
INSERT INTO events VALUES(3,'anna@decs3o',1798233722262,'{"id":"bf6k5bkcwfqvewv5","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"reboot","title":{"key":"Reboot"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Ask the guest to restart"},"impact":"downtime","endpoint":"cloudapi/compute/reboot","state":"pending"}],"createdAt":"2026-12-25T21:22:02.142935793Z","updatedAt":"2026-12-25T21:22:02.262619788Z"}');
INSERT INTO events VALUES(4,'anna@decs3o',1798233722268,'{"id":"bf6k5bkcwfqvewv5","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"reboot","title":{"key":"Reboot"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Ask the guest to restart"},"impact":"downtime","endpoint":"cloudapi/compute/reboot","state":"sent","startedAt":"2026-12-25T21:22:02.267961942Z","sentAt":"2026-12-25T21:22:02.268278864Z"}],"frozen":true,"createdAt":"2026-12-25T21:22:02.142935793Z","updatedAt":"2026-12-25T21:22:02.268412784Z"}');
INSERT INTO events VALUES(5,'anna@decs3o',1798233722298,'{"id":"bf6k5bkcwfqvewv5","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"reboot","title":{"key":"Reboot"},"subject":"web-01","resources":["vms/101"],"state":"succeeded","steps":[{"title":{"key":"Ask the guest to restart"},"impact":"downtime","endpoint":"cloudapi/compute/reboot","state":"done","startedAt":"2026-12-25T21:22:02.267961942Z","sentAt":"2026-12-25T21:22:02.268278864Z","endedAt":"2026-12-25T21:22:02.29839578Z"}],"frozen":true,"createdAt":"2026-12-25T21:22:02.142935793Z","updatedAt":"2026-12-25T21:22:02.298396521Z","endedAt":"2026-12-25T21:22:02.298396431Z"}');
INSERT INTO events VALUES(6,'anna@decs3o',1798233722416,'{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"queued","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"pending"}],"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:02.416088016Z"}');
INSERT INTO events VALUES(7,'anna@decs3o',1798233722423,'{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"running","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"pending"}],"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:02.423408298Z"}');
INSERT INTO events VALUES(8,'anna@decs3o',1798233722468,'{"id":"u64tommx3d4lnzl2","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"queued","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"pending"}],"createdAt":"2026-12-25T21:22:02.467773304Z","updatedAt":"2026-12-25T21:22:02.468774496Z"}');
INSERT INTO events VALUES(9,'anna@decs3o',1798233722498,'{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"running","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"pending"}],"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:02.49878275Z"}');
INSERT INTO events VALUES(10,'anna@decs3o',1798233722523,'{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"running","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"sent","startedAt":"2026-12-25T21:22:02.506072477Z","sentAt":"2026-12-25T21:22:02.513738495Z","provable":true}],"frozen":true,"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:02.516940878Z"}');
INSERT INTO events VALUES(11,'anna@decs3o',1798233722561,'{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"running","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"waiting","startedAt":"2026-12-25T21:22:02.506072477Z","sentAt":"2026-12-25T21:22:02.513738495Z","provable":true}],"frozen":true,"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:02.561893109Z"}');
INSERT INTO events VALUES(12,'anna@decs3o',1798233724689,'{"id":"cxjkmmmb7lu64oja","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"succeeded","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"done","startedAt":"2026-12-25T21:22:02.506072477Z","sentAt":"2026-12-25T21:22:02.513738495Z","endedAt":"2026-12-25T21:22:04.689876283Z","provable":true}],"frozen":true,"createdAt":"2026-12-25T21:22:02.410503631Z","updatedAt":"2026-12-25T21:22:04.689876643Z","endedAt":"2026-12-25T21:22:04.689876563Z"}');
INSERT INTO events VALUES(13,'anna@decs3o',1798233724703,'{"id":"u64tommx3d4lnzl2","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"running","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"pending"}],"createdAt":"2026-12-25T21:22:02.467773304Z","updatedAt":"2026-12-25T21:22:04.703484318Z"}');
INSERT INTO events VALUES(14,'anna@decs3o',1798233724747,'{"id":"u64tommx3d4lnzl2","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"102","action":"pause","title":{"key":"Pause"},"subject":"web-02","resources":["vms/102"],"state":"failed","steps":[{"title":{"key":"Pause the VM"},"impact":"downtime","endpoint":"cloudapi/compute/pause","state":"skipped"}],"failure":{"message":{"key":"It is paused. Resume it first."}},"ending":"failed","createdAt":"2026-12-25T21:22:02.467773304Z","updatedAt":"2026-12-25T21:22:04.747493864Z","endedAt":"2026-12-25T21:22:04.747493614Z"}');
INSERT INTO events VALUES(15,'anna@decs3o',1798233724832,'{"id":"fueq5umhluo6cwz3","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"resize","title":{"key":"Resize"},"subject":"web-01","resources":["vms/101"],"state":"queued","steps":[{"title":{"key":"Shut the VM down"},"impact":"downtime","endpoint":"cloudapi/compute/stop","state":"pending"},{"title":{"key":"Resize the VM"},"changes":[{"label":"vCPUs","before":{"text":"2"},"after":{"text":"1"}}],"endpoint":"cloudapi/compute/resize","state":"pending"},{"title":{"key":"Start the VM"},"when":"always","endpoint":"cloudapi/compute/start","state":"pending"}],"createdAt":"2026-12-25T21:22:04.832448437Z","updatedAt":"2026-12-25T21:22:04.832835975Z"}');
INSERT INTO events VALUES(16,'anna@decs3o',1798233724843,'{"id":"fueq5umhluo6cwz3","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"resize","title":{"key":"Resize"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Shut the VM down"},"impact":"downtime","endpoint":"cloudapi/compute/stop","state":"pending"},{"title":{"key":"Resize the VM"},"changes":[{"label":"vCPUs","before":{"text":"2"},"after":{"text":"1"}}],"endpoint":"cloudapi/compute/resize","state":"pending"},{"title":{"key":"Start the VM"},"when":"always","endpoint":"cloudapi/compute/start","state":"pending"}],"createdAt":"2026-12-25T21:22:04.832448437Z","updatedAt":"2026-12-25T21:22:04.84322358Z"}');
INSERT INTO events VALUES(17,'anna@decs3o',1798233724898,'{"id":"rdvyedbrg6fm6wbf","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"rename","title":{"key":"Rename"},"subject":"web-01","resources":["vms/101"],"state":"queued","steps":[{"title":{"key":"Update the VM"},"changes":[{"label":"Name","before":{"text":"web-01"},"after":{"text":"витрина-01"}}],"endpoint":"cloudapi/compute/update","state":"pending"}],"createdAt":"2026-12-25T21:22:04.898519651Z","updatedAt":"2026-12-25T21:22:04.898833338Z"}');
INSERT INTO events VALUES(18,'anna@decs3o',1798233724950,'{"id":"fueq5umhluo6cwz3","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"resize","title":{"key":"Resize"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Shut the VM down"},"impact":"downtime","endpoint":"cloudapi/compute/stop","state":"pending"},{"title":{"key":"Resize the VM"},"changes":[{"label":"vCPUs","before":{"text":"2"},"after":{"text":"1"}}],"endpoint":"cloudapi/compute/resize","state":"pending"},{"title":{"key":"Start the VM"},"when":"always","endpoint":"cloudapi/compute/start","state":"pending"}],"createdAt":"2026-12-25T21:22:04.832448437Z","updatedAt":"2026-12-25T21:22:04.950369484Z"}');
INSERT INTO events VALUES(19,'anna@decs3o',1798233724990,'{"id":"fueq5umhluo6cwz3","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"resize","title":{"key":"Resize"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Shut the VM down"},"impact":"downtime","endpoint":"cloudapi/compute/stop","state":"sent","startedAt":"2026-12-25T21:22:04.98633631Z","sentAt":"2026-12-25T21:22:04.99068303Z","provable":true},{"title":{"key":"Resize the VM"},"changes":[{"label":"vCPUs","before":{"text":"2"},"after":{"text":"1"}}],"endpoint":"cloudapi/compute/resize","state":"pending"},{"title":{"key":"Start the VM"},"when":"always","endpoint":"cloudapi/compute/start","state":"pending"}],"frozen":true,"createdAt":"2026-12-25T21:22:04.832448437Z","updatedAt":"2026-12-25T21:22:04.990862387Z"}');
INSERT INTO events VALUES(20,'anna@decs3o',1798233725030,'{"id":"fueq5umhluo6cwz3","owner":"anna@decs3o","mode":"user","kind":"vms","resourceId":"101","action":"resize","title":{"key":"Resize"},"subject":"web-01","resources":["vms/101"],"state":"running","steps":[{"title":{"key":"Shut the VM down"},"impact":"downtime","endpoint":"cloudapi/compute/stop","state":"waiting","startedAt":"2026-12-25T21:22:04.98633631Z","sentAt":"2026-12-25T21:22:04.99068303Z","provable":true},{"title":{"key":"Resize the VM"},"changes":[{"label":"vCPUs","before":{"text":"2"},"after":{"text":"1"}}],"endpoint":"cloudapi/compute/resize","state":"pending"},{"title":{"key":"Start the VM"},"when":"always","endpoint":"cloudapi/compute/start","state":"pending"}],"frozen":true,"createdAt":"2026-12-25T21:22:04.832448437Z","updatedAt":"2026-12-25T21:22:05.03044926Z"}');
CREATE TABLE audit (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    at            BIGINT NOT NULL,
    actor         TEXT NOT NULL,
    address       TEXT NOT NULL,
    event         TEXT NOT NULL,
    mode          TEXT NOT NULL,
    kind          TEXT NOT NULL,
    resource_id   TEXT NOT NULL,
    subject       TEXT NOT NULL,
    subject_lower TEXT NOT NULL, -- SQLite folds the case of Latin letters only
    detail        TEXT NOT NULL,
    job_id        TEXT NOT NULL
);
INSERT INTO audit VALUES(1,1798233722030,'anna@decs3o','127.0.0.1','sign_in','','','','','','decs3o','');
INSERT INTO audit VALUES(2,1798233722150,'anna@decs3o','127.0.0.1','job','user','vms','101','web-01','web-01','reboot','bf6k5bkcwfqvewv5');
INSERT INTO audit VALUES(3,1798233722360,'anna@decs3o','127.0.0.1','reveal','user','vms','101','web-01','web-01','password','');
INSERT INTO audit VALUES(4,1798233722416,'anna@decs3o','127.0.0.1','job','user','vms','102','web-02','web-02','pause','cxjkmmmb7lu64oja');
INSERT INTO audit VALUES(5,1798233722468,'anna@decs3o','127.0.0.1','job','user','vms','102','web-02','web-02','pause','u64tommx3d4lnzl2');
INSERT INTO audit VALUES(6,1798233724832,'anna@decs3o','127.0.0.1','job','user','vms','101','web-01','web-01','resize','fueq5umhluo6cwz3');
INSERT INTO audit VALUES(7,1798233724898,'anna@decs3o','127.0.0.1','job','user','vms','101','web-01','web-01','rename','rdvyedbrg6fm6wbf');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('goose_db_version',2);
INSERT INTO sqlite_sequence VALUES('audit',7);
INSERT INTO sqlite_sequence VALUES('jobs',5);
INSERT INTO sqlite_sequence VALUES('events',20);
CREATE INDEX sessions_credential ON sessions (credential_id);
CREATE INDEX jobs_owner ON jobs (owner, seq);
CREATE INDEX jobs_state ON jobs (state, seq);
CREATE INDEX jobs_owner_state ON jobs (owner, state, seq);
CREATE INDEX jobs_resource ON jobs (kind, resource_id, seq);
CREATE INDEX jobs_parent ON jobs (parent_id, state, seq) WHERE parent_id IS NOT NULL;
CREATE INDEX jobs_credential ON jobs (credential_id) WHERE credential_id IS NOT NULL;
CREATE INDEX jobs_with_secrets ON jobs (updated_at) WHERE sealed IS NOT NULL;
CREATE INDEX queue_resource ON queue (resource, position);
CREATE INDEX events_owner ON events (owner, id);
CREATE INDEX events_at ON events (at);
CREATE INDEX audit_resource ON audit (kind, id);
CREATE INDEX audit_at ON audit (at);
COMMIT;
