import Database from 'better-sqlite3';

/** Ingests a home with the built command, and gives what a query then finds, each row as a list. */
export function storedRows(home, query) {
  home.ok('ingest');
  const db = new Database(home.db, { readonly: true });
  try {
    return db.prepare(query).raw().all();
  } finally {
    db.close();
  }
}

export const toolUse = (id, name, input = {}) => ({ type: 'tool_use', id, name, input });
export const userRow = (content, fields) => ({ type: 'user', message: { role: 'user', content }, ...fields });
export const commandOutput = (text, more = '') => ({
  type: 'system',
  subtype: 'local_command',
  content: `<local-command-stdout>${text}</local-command-stdout>${more}`,
});
export const typedSkill = (name) => `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>`;

/** The end of a background task, whose id's first letter tells its kind. */
export function notification(
  taskId,
  { callId, status = 'completed', summary = 'Agent "Part" finished', rest = '' } = {},
) {
  const call = callId ? `<tool-use-id>${callId}</tool-use-id>\n` : '';
  return `<task-notification>\n<task-id>${taskId}</task-id>\n${call}<status>${status}</status>\n<summary>${summary}</summary>\n${rest}</task-notification>`;
}

/** Starts a background agent with the call `<agentId>-call`. */
export function launch(session, agentId) {
  return session
    .reply([toolUse(`${agentId}-call`, 'Agent', { prompt: 'Do one part.' })])
    .result(`${agentId}-call`, { fields: { toolUseResult: { status: 'async_launched', agentId } } });
}

/** Adds a row that belongs to the session and not to its conversation. */
export function keepBook(session, row) {
  session.rows.push({ ...row, sessionId: session.setting.sessionId });
  return session;
}

export function swapLastRows(session) {
  session.rows.push(...session.rows.splice(-2).reverse());
  return session;
}
