// Writes generated/.
import './find-scenarios.js';
import './shapes.js';
