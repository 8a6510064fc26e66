@Reusable
package io.windlass.json.reusable;

import io.windlass.json.Reusable;
