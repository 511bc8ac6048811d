// The browser's database. A tab only ever writes records of its own, so none overwrites another's.

/** @import { Version } from "./types.js" */

const FORMAT = 1;

const { storage } = JSON.parse(document.getElementById("course")?.textContent ?? "");

const FOLDER = `gridwalk ${new URL(".", location.href).pathname}`;

/** Sites keep their work apart if they are in different folders, or have different lessons. */
export const NAME = `${FOLDER}${storage}`;

/** A space in an address is escaped, so this takes no other folder's. @param {string} name */
const isOurs = (name) => name === FOLDER || name.startsWith(`${FOLDER} `);

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Storage {
  /** @type {IDBDatabase | null} */
  #database = null;
  #isErased = false;

  /** @param {() => void} onErased by another tab */
  constructor(onErased) {
    this.onErased = onErased;
  }

  /** The databases of other lessons that have been published at this address. */
  async ofOtherLessons() {
    const all = await indexedDB.databases();
    return all.flatMap(({ name }) => (name && name !== NAME && isOurs(name) ? [name] : []));
  }

  /** @param {() => void} onBlocked by a tab that does not answer. It goes on once that does. */
  async erase(onBlocked) {
    const names = [NAME, ...(await this.ofOtherLessons())];
    this.#isErased = true;
    this.#close();
    try {
      const requests = names.map((name) => indexedDB.deleteDatabase(name));
      for (const request of requests) request.onblocked = onBlocked;
      await Promise.all(requests.map(outcome));
    } catch (error) {
      this.#isErased = false;
      throw error;
    }
  }

  /** @returns {Promise<Version[]>} */
  async versions() {
    return outcome((await this.#open()).transaction("versions").objectStore("versions").getAll());
  }

  /** @param {Version[]} versions */
  save(versions) {
    return this.#write("versions", (store) => {
      for (const version of versions) store.put(version);
    });
  }

  /** @param {Version[]} versions */
  forget(versions) {
    return this.#write("versions", (store) => {
      for (const { stretch, file } of versions) store.delete([stretch, file]);
    });
  }

  /**
   * By name. Notes fail quietly, because `Work` tells the student when the browser stores nothing.
   * @returns {Promise<Map<string, any>>}
   */
  async notes() {
    try {
      const store = (await this.#open()).transaction("progress").objectStore("progress");
      return new Map((await outcome(store.getAll())).map(({ name, value }) => [name, value]));
    } catch {
      return new Map();
    }
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  note(name, value) {
    this.#write("progress", (store) => store.put({ name, value })).catch(() => {});
  }

  /**
   * With the database open it is committed before this returns, so a reload cannot get in between.
   * @param {string} name
   * @param {(store: IDBObjectStore) => void} change
   */
  async #write(name, change) {
    const transaction = (this.#database ?? (await this.#open())).transaction(name, "readwrite");
    change(transaction.objectStore(name));
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  }

  async #open() {
    if (this.#isErased) throw new Error("The work has been erased.");
    if (this.#database) return this.#database;
    const request = indexedDB.open(NAME, FORMAT);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("versions", { keyPath: ["stretch", "file"] });
      request.result.createObjectStore("progress", { keyPath: "name" });
    };
    const database = await outcome(request);
    database.onclose = () => this.#close();
    database.onversionchange = ({ newVersion }) => {
      database.close();
      this.#close();
      if (newVersion !== null || this.#isErased) return;
      this.#isErased = true;
      this.onErased();
    };
    this.#database = database;
    return database;
  }

  #close() {
    this.#database?.close();
    this.#database = null;
  }
}
