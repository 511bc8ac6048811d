// The browser's database. A tab only ever writes records of its own, so none overwrites another's.

/** @import { Version } from "./types.js" */

const FORMAT = 1;

const { storage } = JSON.parse(document.getElementById("course")?.textContent ?? "");

/** Sites keep their work apart if they are in different folders, or have different lessons. */
export const NAME = `gridwalk ${new URL(".", location.href).pathname}${storage}`;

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

  /** @returns {Promise<{ name: string, value: any }[]>} */
  async progress() {
    return outcome((await this.#open()).transaction("progress").objectStore("progress").getAll());
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  note(name, value) {
    return this.#write("progress", (store) => store.put({ name, value }));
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
    if (this.#database) return this.#database;
    const request = indexedDB.open(NAME, FORMAT);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("versions", { keyPath: ["stretch", "file"] });
      request.result.createObjectStore("progress", { keyPath: "name" });
    };
    const database = await outcome(request);
    database.onclose = database.onversionchange = () => {
      database.close();
      this.#database = null;
    };
    this.#database = database;
    return database;
  }
}
